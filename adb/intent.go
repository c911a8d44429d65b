package adb

// Intent asks Android to open something.
type Intent struct {
	Action  string `json:"action,omitempty"`
	Data    string `json:"data,omitempty"`
	MIME    string `json:"mime,omitempty"`
	Package string `json:"package,omitempty"`
	// Component is PACKAGE/CLASS.
	Component  string   `json:"component,omitempty"`
	Categories []string `json:"categories,omitempty"`
	Extras     []Extra  `json:"extras,omitempty"`
}

// Extra is a named value in an [Intent].
type Extra struct {
	Key   string    `json:"key"`
	Value string    `json:"value"`
	Type  ExtraType `json:"type,omitempty"`
}

// ExtraType says how the app reads an [Extra]'s value.
type ExtraType string

// The types of [Extra]. The zero value is a string.
const (
	ExtraString  ExtraType = ""
	ExtraInt     ExtraType = "int"
	ExtraLong    ExtraType = "long"
	ExtraBool    ExtraType = "bool"
	ExtraURI     ExtraType = "uri"
	ExtraStrings ExtraType = "strings" // comma-separated; \, is a literal comma
)
