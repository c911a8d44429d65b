// Package adb drives Android phones through the adb server's socket protocol.
// It knows Android 8 to 16, and no app.
//
// A [Client] lists and tracks phones. A [Device] has one typed method for each
// thing that a phone can be asked, and reports each call's [Effect] to its
// [Guard] first. A [Rig] looks at the screen and sends input.
//
// Every call takes a context, and has a deadline of its own as well. A change
// that fails with [ErrCutOff] may have happened; one that fails otherwise did
// not. No change is ever retried.
//
// All three types are safe for concurrent use.
package adb
