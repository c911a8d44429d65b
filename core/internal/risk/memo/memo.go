// Package memo lets the judge work out each fact about a screen only once.
package memo

// Map holds answers by their question. The zero Map is ready, and is not safe for concurrent use.
type Map[K comparable, V any] map[K]V

// Get returns the answer for key, which work gives the first time.
func (m *Map[K, V]) Get(key K, work func() V) V {
	answer, known := (*m)[key]
	if known {
		return answer
	}
	if *m == nil {
		*m = Map[K, V]{}
	}
	answer = work()
	(*m)[key] = answer
	return answer
}
