INSERT INTO deliveries (repo, noticed_at, data) VALUES ('acme/gone', 1767323045000, '{"kind":"push","delivery":"d-2","repo":"acme/gone","sender":"alice"}');
