package apk

// Entry is one of an app's strings.
type Entry struct {
	Name    string // of the resource; "" where the build stripped it
	Default string // the wording in the app's default language
}
