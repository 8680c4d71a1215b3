-- Samples are append-only and are the truth. Tallies, standings, stones and elites follow from them in id order.
-- Times are Unix seconds.

CREATE TABLE meta (
    name TEXT PRIMARY KEY,  -- settings, pin, genome_dictionary
    value NOT NULL
) WITHOUT ROWID;

CREATE TABLE epochs (
    number INTEGER PRIMARY KEY,
    started REAL NOT NULL,
    pruned INTEGER NOT NULL DEFAULT 0,
    spec TEXT NOT NULL  -- models.EpochSpec
);

CREATE TABLE personas (
    id INTEGER PRIMARY KEY,
    hash TEXT NOT NULL,
    skill TEXT NOT NULL,
    target TEXT NOT NULL,
    name TEXT NOT NULL,
    parent INTEGER REFERENCES personas,
    other_parent INTEGER REFERENCES personas,
    generation INTEGER NOT NULL,
    emitter TEXT NOT NULL,
    finder TEXT NOT NULL,
    gun TEXT NOT NULL,
    mover TEXT NOT NULL,
    epoch INTEGER NOT NULL,
    created REAL NOT NULL,
    genome BLOB NOT NULL,  -- JSON, deflated against meta's genome_dictionary
    UNIQUE (hash, skill)
);

CREATE TABLE learners (
    id INTEGER PRIMARY KEY,
    token TEXT NOT NULL UNIQUE,
    finder TEXT NOT NULL,
    first_seen REAL NOT NULL,
    last_seen REAL NOT NULL,
    samples INTEGER NOT NULL DEFAULT 0,
    turns INTEGER NOT NULL DEFAULT 0,
    set_aside INTEGER NOT NULL DEFAULT 0
);

-- Only the current epoch takes samples, so each epoch's ids form one unbroken range.
CREATE TABLE samples (
    id INTEGER PRIMARY KEY,
    epoch INTEGER NOT NULL REFERENCES epochs,
    persona INTEGER NOT NULL REFERENCES personas,
    opponent INTEGER NOT NULL,  -- index into the epoch's panel
    seed INTEGER NOT NULL,
    held_out INTEGER NOT NULL,
    share REAL NOT NULL,
    survival REAL NOT NULL,
    distance REAL NOT NULL,
    power REAL NOT NULL,
    turns INTEGER NOT NULL,
    job TEXT NOT NULL,
    learner INTEGER NOT NULL REFERENCES learners,
    time REAL NOT NULL,
    UNIQUE (epoch, persona, opponent, seed)
);

-- Running sums, so that a post never reads old samples.
CREATE TABLE tallies (
    epoch INTEGER NOT NULL,
    persona INTEGER NOT NULL,
    opponent INTEGER NOT NULL,
    held_out INTEGER NOT NULL,
    samples INTEGER NOT NULL,
    score REAL NOT NULL,  -- of the epoch's objective
    spread REAL NOT NULL,  -- squared deviations from the mean score
    tiebreak REAL NOT NULL,
    distance REAL NOT NULL,
    power REAL NOT NULL,
    tank INTEGER NOT NULL,  -- battles played in each role
    support INTEGER NOT NULL,
    damage INTEGER NOT NULL,
    utility INTEGER NOT NULL,
    PRIMARY KEY (epoch, persona, opponent, held_out)
) WITHOUT ROWID;

-- See models.Standing.
CREATE TABLE standings (
    epoch INTEGER NOT NULL,
    persona INTEGER NOT NULL,
    role TEXT NOT NULL,
    skill TEXT NOT NULL,
    tier INTEGER NOT NULL,  -- promotion.Tier: 0 no whole block, 1 scored, 2 settled in its role, 3 may hold the cell
    floor REAL NOT NULL,  -- the mean less the epoch's caution
    samples INTEGER NOT NULL,
    blocks INTEGER NOT NULL,
    mean REAL NOT NULL,
    tiebreak REAL NOT NULL,
    distance REAL NOT NULL,
    power REAL NOT NULL,
    PRIMARY KEY (epoch, persona)
) WITHOUT ROWID;
CREATE INDEX standings_by_rank ON standings (epoch, role, skill, tier, floor, tiebreak);

CREATE TABLE cells (
    epoch INTEGER NOT NULL,
    role TEXT NOT NULL,
    skill TEXT NOT NULL,
    samples INTEGER NOT NULL DEFAULT 0,  -- of personas bred for this cell; the epoch's count is their sum
    elite INTEGER REFERENCES personas,
    shown REAL,  -- the elite's held-out mean
    PRIMARY KEY (epoch, role, skill)
) WITHOUT ROWID;

-- The earlier elites and starters that an epoch began with.
CREATE TABLE seeds (
    epoch INTEGER NOT NULL,
    persona INTEGER NOT NULL,
    role TEXT NOT NULL,
    PRIMARY KEY (epoch, persona)
) WITHOUT ROWID;

-- Stepping stones: the best persona for each pairing of gun and mover.
CREATE TABLE stones (
    epoch INTEGER NOT NULL,
    skill TEXT NOT NULL,
    gun TEXT NOT NULL,
    mover TEXT NOT NULL,
    persona INTEGER NOT NULL,
    floor REAL NOT NULL,
    PRIMARY KEY (epoch, skill, gun, mover)
) WITHOUT ROWID;

-- See models.Event.
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    epoch INTEGER NOT NULL,
    time REAL NOT NULL,
    samples INTEGER NOT NULL,
    kind TEXT NOT NULL,
    role TEXT,
    skill TEXT,
    persona INTEGER,
    score REAL,
    reason TEXT NOT NULL
);
CREATE INDEX events_by_epoch ON events (epoch);

-- A row whenever a cell's elite or its shown score changes. An emptied cell has no persona and no score.
CREATE TABLE history (
    id INTEGER PRIMARY KEY,
    epoch INTEGER NOT NULL,
    time REAL NOT NULL,
    samples INTEGER NOT NULL,  -- the epoch's count at that moment
    role TEXT NOT NULL,
    skill TEXT NOT NULL,
    persona INTEGER,
    score REAL,
    low REAL,
    high REAL,
    qd_score REAL NOT NULL,  -- the sum of the grid's shown scores
    coverage INTEGER NOT NULL  -- cells with an elite
);
CREATE INDEX history_by_epoch ON history (epoch);

CREATE TABLE live_results (
    id TEXT PRIMARY KEY,
    persona INTEGER NOT NULL REFERENCES personas,
    finder TEXT NOT NULL,
    opponent TEXT NOT NULL,
    rounds INTEGER NOT NULL,
    rounds_won INTEGER NOT NULL,
    score REAL NOT NULL,
    share REAL,
    skipped_turns INTEGER NOT NULL,
    time REAL NOT NULL
) WITHOUT ROWID;
CREATE INDEX live_results_by_persona ON live_results (persona);
