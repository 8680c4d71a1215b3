-- Schema 3. The functions are in archive_server/upgrades.py.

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
