-- Times pgvector's exact search for the nearest 500 of 1.1 million 512-bit embeddings.
CREATE EXTENSION IF NOT EXISTS vector;
CREATE UNLOGGED TABLE embeddings AS
SELECT id, ('x' || encode(sha512(int8send(id)), 'hex'))::bit(512) AS bits
FROM generate_series(1, 1100000) AS id;
VACUUM ANALYZE embeddings;
PREPARE nearest AS
SELECT count(*) FROM (
    SELECT id FROM embeddings
    ORDER BY bits <~> (SELECT ('x' || encode(sha512('probe'), 'hex'))::bit(512)) LIMIT 500
) AS shortlist;
\timing on
EXECUTE nearest;
EXECUTE nearest;
EXECUTE nearest;
