package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// Why a change was not saved.
var (
	// ErrConflict means that another writer came first: read again and decide again.
	ErrConflict = errors.New("the payment was changed by another writer")
	// ErrGatewayIDTaken means that the gateway's id already belongs to another payment.
	ErrGatewayIDTaken = errors.New("the gateway's id belongs to another payment")
	// ErrRefundKeyTaken means that the refund's key was used for another payment.
	ErrRefundKeyTaken = errors.New("the refund belongs to another payment")
	// ErrBacklog means that the work was not attempted, because too much was waiting.
	ErrBacklog = errors.New("the database is not keeping up")
)

// Unavailable reports whether an error is the database being down, read-only or
// busy, so that the same request may work later.
func Unavailable(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		const lockNotAvailable = "55P03"
		switch refusal.Code[:2] {
		case "40", "53", "57", "58": // rolled back, out of resources, stopped, system error
			return true
		}
		return refusal.Code == lockNotAvailable || serverGone(err)
	}
	return serverGone(err) || errors.Is(err, ErrBacklog) || errors.Is(err, ErrConflict) || errors.Is(err, context.DeadlineExceeded)
}

func serverGone(err error) bool {
	if err == nil || errors.Is(err, context.Canceled) {
		return false
	}
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return true
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		const readOnly = "25006"
		return refusal.Code == readOnly || strings.HasPrefix(refusal.Code, "08") || strings.HasPrefix(refusal.Code, "57P")
	}
	_, network := errors.AsType[*net.OpError](err)
	return network || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, pgconn.ErrConnClosed)
}

// rolledBack reports whether the server refused a statement and is still there.
// After any other error, nobody knows whether it committed.
func rolledBack(err error) bool {
	_, refused := errors.AsType[*pgconn.PgError](err)
	return refused && !serverGone(err)
}

// named turns the violation of a constraint that callers expect into its error.
func named(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch refusal.ConstraintName {
		case "payments_one_holder":
			return ErrConflict
		case "payments_one_gateway_id":
			return ErrGatewayIDTaken
		case "refunds_pkey":
			return ErrRefundKeyTaken
		}
	}
	return err
}
