-- A persona's identity becomes its skill and its active genes. The functions are in archive_server/upgrades.py.
UPDATE epochs SET spec = spec_without_idle_additions(spec);
UPDATE personas SET
    genome = genome_without_idle_additions(genome, (SELECT value FROM meta WHERE name = 'genome_dictionary'));
-- Of rows that now share an identity, the oldest answers to it. The others keep their samples and a hash of their own.
UPDATE personas SET
    hash = coalesce(genome_hash(genome, (SELECT value FROM meta WHERE name = 'genome_dictionary')), hash) || ':' || id;
UPDATE personas SET hash = substr(hash, 1, 16)
WHERE id IN (SELECT min(id) FROM personas GROUP BY substr(hash, 1, 16), skill);

-- The style map takes over from the stepping stones, which followed from the samples.
DROP TABLE stones;
ALTER TABLE samples ADD COLUMN measures TEXT;  -- a JSON object; samples of schema 1 have none

-- Running sums of each strong persona that has met the map's jury. They follow from the samples, across epochs.
CREATE TABLE styles (
    persona INTEGER PRIMARY KEY REFERENCES personas,
    conditions TEXT NOT NULL,  -- EpochSpec.style_conditions
    niche INTEGER,  -- once it has a selecting block and a held-out one
    floor REAL NOT NULL,
    record TEXT NOT NULL  -- style_map._Record
);
CREATE INDEX styles_by_niche ON styles (niche, floor) WHERE niche IS NOT NULL;

-- The champions' battles in the classic format, which choose nothing.
CREATE TABLE duels (
    golden_digest TEXT NOT NULL,
    persona INTEGER NOT NULL REFERENCES personas,
    opponent NOT NULL,  -- another champion's id, or a benchmark opponent's name
    seed INTEGER NOT NULL,
    share REAL NOT NULL,
    learner TEXT,  -- its token; none for `personas league`
    PRIMARY KEY (golden_digest, persona, opponent, seed)
) WITHOUT ROWID;

CREATE INDEX panel_changes ON events (id) WHERE kind IN ('joined', 'left');

CREATE TABLE gauntlets (
    id INTEGER PRIMARY KEY,
    token TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    content_hash TEXT NOT NULL,
    report TEXT NOT NULL  -- gauntlets.Gauntlet
);

CREATE INDEX probes_by_cell ON personas (target, skill) WHERE emitter IN ('probe', 'cma');
