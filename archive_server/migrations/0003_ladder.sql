-- The functions are in archive_server/upgrades.py, whose `compact` then packs the old rows.

-- 0.2.0 could begin an epoch with no fixed member, which nothing could read or post to. It gets the panel before it.
CREATE TEMP TABLE unreadable AS SELECT number FROM epochs
WHERE NOT EXISTS (SELECT 1 FROM json_each(spec, '$.panel') WHERE coalesce(json_extract(value, '$.kind'), 'fixed') = 'fixed');
UPDATE epochs SET spec = (SELECT spec FROM epochs AS earlier WHERE earlier.number = epochs.number - 1)
WHERE number IN unreadable;
DELETE FROM events WHERE kind = 'left' AND epoch IN unreadable;
DROP TABLE unreadable;

ALTER TABLE epochs ADD COLUMN genomes BLOB;  -- the panel's, deflated; `spec` has the rest
UPDATE epochs SET (spec, genomes) = (spec_column(spec, 0), spec_column(spec, 1));

-- See families.py. A persona without a family has its whole genome, deflated against meta's genome_dictionary.
CREATE TABLE families (
    id INTEGER PRIMARY KEY,
    founder INTEGER,  -- the persona whose children join it, in place of that persona's own
    genes BLOB NOT NULL  -- each gene's values, deflated likewise
);
CREATE INDEX families_by_founder ON families (founder);
ALTER TABLE personas ADD COLUMN family INTEGER;

-- See measures.py.
CREATE TABLE measure_names (
    id INTEGER PRIMARY KEY,
    names TEXT NOT NULL UNIQUE
);

-- See tallies.py: a persona with no whole block and few samples has no sums.
DELETE FROM standings WHERE NOT blocks AND samples <= 32 AND (
    SELECT count(*) FROM tallies WHERE (epoch, persona) = (standings.epoch, standings.persona) AND held_out) < (
    SELECT json_array_length(spec, '$.panel') FROM epochs WHERE number = standings.epoch);
DELETE FROM tallies WHERE NOT EXISTS (
    SELECT 1 FROM standings WHERE (epoch, persona) = (tallies.epoch, tallies.persona));

UPDATE styles SET record = deflated_record(record);

-- A persona that the epoch was given, and did not only inherit, stays when the epoch before is counted again.
ALTER TABLE seeds ADD COLUMN given INTEGER NOT NULL DEFAULT FALSE;
UPDATE seeds SET given = persona NOT IN (
    SELECT elite FROM cells WHERE epoch = seeds.epoch - 1 AND elite IS NOT NULL
    UNION ALL
    SELECT persona FROM seeds AS earlier JOIN personas ON id = persona
    LEFT JOIN cells ON (cells.epoch, cells.role, cells.skill) = (earlier.epoch, earlier.role, personas.skill)
    WHERE earlier.epoch = seeds.epoch - 1 AND (elite IS NULL OR NOT EXISTS (
        SELECT 1 FROM standings WHERE (standings.epoch, standings.persona) = (earlier.epoch, earlier.persona) AND blocks)));

CREATE TABLE trials (
    id INTEGER PRIMARY KEY,
    token TEXT NOT NULL UNIQUE,
    plan TEXT NOT NULL,
    time REAL NOT NULL,
    about TEXT NOT NULL,  -- trials.StoredTrial
    report BLOB  -- deflated JSON; a gauntlet's is in `gauntlets`
);
CREATE TABLE trial_battles (
    id INTEGER PRIMARY KEY,
    trial INTEGER NOT NULL REFERENCES trials ON DELETE CASCADE,  -- the first that fought it
    bout TEXT NOT NULL UNIQUE,
    result BLOB NOT NULL,  -- deflated JSON
    note TEXT NOT NULL
);
CREATE INDEX battles_by_trial ON trial_battles (trial);

-- The gauntlets of schema 2 are trials too, though their single battles were not kept.
INSERT INTO trials
SELECT NULL, token, token, json_extract(report, '$.time'), json_object(
    'id', token, 'kind', 'gauntlet', 'plan', token, 'title', name,
    'seed', json_extract(report, '$.seed'),
    'time', json_extract(report, '$.time'),
    'finished', json_extract(report, '$.finished'),
    'battles', (SELECT sum(json_array_length(value, '$.shares')) FROM json_each(report, '$.rows')),
    'summary', printf('%.1f%%', 100 * json_extract(report, '$.share'))
), NULL FROM gauntlets;
