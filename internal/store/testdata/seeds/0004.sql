INSERT INTO epics (repo, epic, state, active, changed_at, search, data) VALUES
    ('acme/toy', 'wc-9', 'landed', 0, 1767323045000, 'wc-9 naïve', '{"id":"wc-9","state":"landed","changed":"2026-01-02T03:04:05Z","title":"Naïve"}');
