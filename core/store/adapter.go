package store

// Adapter is implemented by a plugin that supplies storage. The runtime opens
// the config's store URL with the adapter that lists its scheme.
type Adapter interface {
	Storage() (schemes []string, open Factory)
}
