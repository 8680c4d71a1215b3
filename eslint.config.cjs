// CommonJS, so that NODE_PATH finds the packages that `make lint` keeps in .venv.
const { configs } = require("@eslint/js");
const { browser } = require("globals");

module.exports = [
  configs.recommended,
  {
    languageOptions: { ecmaVersion: 2024, globals: browser },
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": ["error", { destructuring: "all" }],
      // A missing import or variable of one of these names would quietly find the window's.
      "no-restricted-globals": ["error", "close", "event", "focus", "length", "name", "open", "status", "stop", "top"],
    },
  },
];
