INSERT INTO archive (repo, kind, key, kept_at, size, content) VALUES ('acme/toy', 'log', 'SEEDED', 1767323045000, 32768, 'no gzip: the two databases spell bytes differently');
