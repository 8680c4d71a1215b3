-- A persona's identity becomes its skill and its active genes. The functions are in archive_server/upgrades.py.
UPDATE epochs SET spec = spec_without_idle_additions(spec);
UPDATE personas SET
    genome = genome_without_idle_additions(genome, (SELECT value FROM meta WHERE name = 'genome_dictionary'));
-- Of rows that now share an identity, the oldest answers to it. The others keep their samples and a hash of their own.
UPDATE personas SET
    hash = coalesce(genome_hash(genome, (SELECT value FROM meta WHERE name = 'genome_dictionary')), hash) || ':' || id;
UPDATE personas SET hash = substr(hash, 1, 16)
WHERE id IN (SELECT min(id) FROM personas GROUP BY substr(hash, 1, 16), skill);
