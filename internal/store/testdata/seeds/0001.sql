INSERT INTO deliveries (repo, data) VALUES ('acme/toy', '{"kind":"push","delivery":"d-1","repo":"acme/toy","sender":"alice","ref":"refs/heads/main"}');
INSERT INTO texts (repo, source, data) VALUES ('acme/toy', 'comment-7', '{"lines":["k-open"],"updated":"2026-01-02T03:04:05Z"}');
INSERT INTO lines (repo, key, epic, data) VALUES ('acme/toy', 'k-cancel', 'wc-2', '{"key":"k-cancel","number":2,"by":"carol","leads":true,"link":"","said":{"at":"2026-01-02T03:04:05Z"}}');
INSERT INTO requests (repo, key, number, epic, state, open, unanswered, unfiled, decided_at, data) VALUES
    ('acme/toy', 'k-landed', 1, 'wc-1', 'landed', 0, 0, 1, 1767323045000,
     '{"key":"k-landed","epic":"WC-1","sha":"1111111111111111111111111111111111111111","base":"main","state":"landed","merge":"2222222222222222222222222222222222222222","number":1,"title":"it''s \"naïve\" \u0000 <b>","by":"alice","heeded":true,"decided":"2026-01-02T03:04:05Z","reply":{"id":9007199254740993},"version":2,"unfiled":true}'),
    ('acme/toy', 'k-open', 3, 'wc-3', 'queued', 1, 1, 0, 0,
     '{"key":"k-open","epic":"wc-3","sha":"3333333333333333333333333333333333333333","base":"main","state":"queued","number":3,"by":"alice","heeded":true,"version":1,"unanswered":true}');
INSERT INTO notices (repo, key, unsent, data) VALUES ('acme/toy', 'n-1', 1, '{"key":"n-1","number":2,"body":"Noted."}');
INSERT INTO epics (repo, epic, state, active, changed_at, data) VALUES
    ('acme/toy', 'wc-1', 'landed', 0, 1767323045000, '{"id":"WC-1","state":"landed","changed":"2026-01-02T03:04:05Z"}'),
    ('acme/toy', 'wc-3', 'queued', 1, 1767323045000, '{"id":"wc-3","state":"queued","changed":"2026-01-02T03:04:05Z"}');
INSERT INTO events (repo, epic, at, kind, data) VALUES ('acme/toy', 'wc-1', 1767323045000, 'landed', '{"at":"2026-01-02T03:04:05Z","kind":"landed","epic":"WC-1"}');
INSERT INTO memos (repo, name, data) VALUES ('acme/toy', 'pause', '{"since":"2026-01-02T03:04:05Z","reason":"release"}');
