package postgres

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tapgate/tapgate/core"
)

// SQLSTATE codes.
const (
	foreignKeyViolation = "23503"
	uniqueViolation     = "23505"
	readOnly            = "25006" // a standby, as during a failover
	idleInTransaction   = "25P03"
	noSuchDatabase      = "3D000"
	notPermitted        = "42501"
	tableExists         = "42P07"
	diskFull            = "53100"
	tooManyConnections  = "53300"
	tooLarge            = "54000"
	lockTimeout         = "55P03"
)

// sqlState is empty if the server did not answer.
func sqlState(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	}
	return ""
}

func transient(err error) bool {
	if code := sqlState(err); code != "" {
		return strings.HasPrefix(code, "08") || strings.HasPrefix(code, "57P") || // the connection; a shutdown
			slices.Contains([]string{readOnly, idleInTransaction, tooManyConnections}, code)
	}
	_, network := errors.AsType[net.Error](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	return network || connecting || pgconn.SafeToRetry(err) || slices.ContainsFunc(
		[]error{io.EOF, io.ErrUnexpectedEOF, driver.ErrBadConn, pgconn.ErrConnClosed, context.DeadlineExceeded},
		func(cause error) bool { return errors.Is(err, cause) })
}

func explain(err error) error {
	switch code := sqlState(err); {
	case code == uniqueViolation:
		return core.Errorf(core.Conflict, "two rows would share an id or a value that must be unique")
	case code == tooLarge:
		return core.Errorf(core.Invalid, "a value is too large for PostgreSQL (%v); keep indexed values under 2,000 bytes", err)
	case code == diskFull:
		return core.Errorf(core.Unavailable, "the disk that holds tapgate's store is full (%v); free some space on the database server and try again", err)
	case code == noSuchDatabase:
		return core.Errorf(core.Invalid, "%v; create it, or correct the store's URL", err)
	case code == tableExists:
		return core.Errorf(core.Invalid, "%v; give tapgate a database of its own, or a schema with ?search_path=NAME", err)
	case code == notPermitted:
		return core.Errorf(core.Forbidden, "%v; make tapgate's user the owner of the database", err)
	case strings.HasPrefix(code, "28"):
		return core.Errorf(core.Forbidden, "%v; check the user and the password", err)
	case transient(err):
		return core.Errorf(core.Unavailable, "PostgreSQL is out of reach (%v); check that it is running, and the store's URL", err)
	}
	return err
}
