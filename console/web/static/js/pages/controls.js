import { COMPILE_PATIENCE_MS, get, post } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalised, spaced } from "../core/format.js";
import { redraw } from "../core/redraw.js";
import { confirmButton, confirming, isInFlight, perform } from "../widgets/actions.js";
import { OBJECTIVES } from "../widgets/epoch.js";
import { checkbox, field, onSubmit, segments, select, valuesOf } from "../widgets/fields.js";
import { card, heading, sentence, warning } from "../widgets/layout.js";
import { personaLink, suggestions } from "../widgets/personas.js";
import { clearPinButton, pinButton } from "../widgets/pin.js";

const MOST_ROUNDS = 1000;

export function controlsPage() {
  const draft = { isEdited: false, refusal: null }; // of the settings
  const view = (choices) => [
    heading("Controls", "They belong to the archive, so every learner follows them"),
    h(
      "div.halves",
      h("div.stack", pinCard(choices), learningCard(choices), epochCard(choices)),
      settingsCard(choices, draft),
    ),
  ];
  const leave = () => Object.assign(draft, { isEdited: false, refusal: null });
  return { title: () => "Controls", load: () => get("console/choices"), view, leave };
}

function pinCard({ pin, elites }) {
  const named = async (form) => (await get("personas/profile", valuesOf(form))).persona.id;
  return card(
    {
      title: "Pinned persona",
      about: ["It flies in the live run and in ", h("code", "personas live"), " until the pin is cleared."],
    },
    h(
      "div.stack",
      h("div.row.apart", pin ? [personaLink(pin), clearPinButton()] : h("span.soft", "Nobody is pinned.")),
      h(
        "form.inline-form",
        confirming,
        h("input", {
          name: "who",
          list: "elites",
          required: true,
          autocomplete: "off",
          placeholder: "Name, number or cell",
          "aria-label": "Persona to pin",
        }),
        pinButton(named),
        suggestions("elites", elites),
      ),
    ),
  );
}

function learningCard({ settings }) {
  const choose = (learning) =>
    perform("learning", () =>
      post("personas/settings", { learning }).then(() => `Learning is ${learning ? "on" : "off"}.`),
    );
  return card({
    title: "Learning",
    about: "When on, the live run takes jobs and posts its samples. A soak learns either way.",
    tools: segments(
      "Learning",
      [
        [true, "On"],
        [false, "Off"],
      ],
      settings.learning,
      choose,
    ),
  });
}

function epochCard({ epoch, conditions }) {
  async function start(form) {
    const { objective, rounds, add_elites } = valuesOf(form);
    const request = {
      previous: epoch,
      objective,
      rounds: rounds ? Number(rounds) : null,
      add_elites: Boolean(add_elites),
    };
    return `Epoch ${(await post("console/epoch", request, COMPILE_PATIENCE_MS)).number} has begun.`;
  }
  const objectives = Object.entries(OBJECTIVES).map(([value, label]) => [value, capitalised(label)]);
  return card(
    {
      title: "New epoch",
      about: epoch
        ? `Ends epoch ${epoch}. Its elites become candidates and must earn their cells again. Nothing is deleted.`
        : "Begins the first epoch, as a first soak would.",
    },
    h(
      "form.stack",
      confirming,
      h(
        "div.fields",
        field("Objective", select({ name: "objective", value: conditions?.objective ?? "share" }, objectives)),
        field(
          "Rounds in a battle",
          h("input", {
            name: "rounds",
            type: "number",
            min: 1,
            max: MOST_ROUNDS,
            placeholder: conditions ? `${conditions.rounds}, as now` : "default",
            value: conditions?.rounds,
          }),
        ),
      ),
      checkbox("Add the strong elites to the panel", { key: epoch, name: "add_elites" }),
      h(
        "div.row",
        confirmButton({
          id: "epoch",
          label: `Start epoch ${epoch + 1}`,
          symbol: "flag",
          confirm: "Click again to start it",
          action: start,
        }),
        isInFlight("epoch") && h("span.soft", { role: "status" }, "Measuring the role borders…"),
      ),
    ),
  );
}

function settingsCard({ settings, settings_schema: schema }, draft) {
  const labelOf = (name) => capitalised(spaced(name));
  const numbers = Object.entries(schema).filter(([, { type }]) => type !== "boolean");
  const input = ([name, { type, minimum, maximum, description }]) =>
    field(
      labelOf(name),
      h("input", {
        name,
        type: "number",
        required: true,
        min: minimum,
        max: maximum,
        step: type === "integer" ? 1 : "any",
        value: settings[name],
      }),
      description,
    );
  const save = (values) => {
    const changes = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, Number(value)]));
    perform("settings", async () => {
      try {
        await post("personas/settings", changes);
      } catch (error) {
        draft.refusal = error.message.replace(/\w+/g, (word) => (Object.hasOwn(schema, word) ? labelOf(word) : word));
        return null;
      }
      Object.assign(draft, { isEdited: false, refusal: null });
      return "Saved the settings.";
    });
  };
  const oninput = () => {
    draft.isEdited = true;
    redraw();
  };
  return card(
    { title: "Soak settings", about: "A running soak picks them up by itself." },
    h(
      "form.stack",
      { onsubmit: onSubmit(save), oninput },
      h("div.fields", numbers.map(input)),
      h(
        "div.row",
        h("button.button.primary", { disabled: isInFlight("settings") }, "Save"),
        draft.isEdited && h("span.tag", "Unsaved changes"),
      ),
      draft.refusal && h("div", { role: "alert" }, warning("Not saved. ", sentence(draft.refusal))),
    ),
  );
}
