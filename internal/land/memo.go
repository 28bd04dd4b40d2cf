package land

// memo remembers what the current and the previous pass used.
type memo[K comparable, V any] struct{ current, previous map[K]V }

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	value, found := m.current[key]
	if !found {
		value, found = m.previous[key]
	}
	if !found {
		var err error
		if value, err = compute(); err != nil {
			return value, err
		}
	}
	if m.current == nil {
		m.current = map[K]V{}
	}
	m.current[key] = value
	return value, nil
}

func (m *memo[K, V]) sweep() { m.current, m.previous = nil, m.current }
