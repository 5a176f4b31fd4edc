package embedded

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
)

// access is how to reach the server. Loopback is open to every local user, so
// the random password, in a file only its owner reads, is what keeps them out.
type access struct {
	Port     int    `json:"port"`
	Password string `json:"password"`
}

func (a access) environment() []string {
	return []string{
		"PGHOST=" + loopback, "PGPORT=" + strconv.Itoa(a.Port),
		"PGUSER=" + superuser, "PGPASSWORD=" + a.Password, "PGDATABASE=postgres",
	}
}

// freePort picks from below the range that systems give to outgoing
// connections, so that none of those takes the port while the server restarts.
func freePort() (int, error) {
	const lowest, count, attempts = 15000, 15000, 100
	for range attempts {
		if port := lowest + rand.IntN(count); portFree(port) { //nolint:gosec // the port is no secret
			return port, nil
		}
	}
	return 0, errors.New("found no free port on loopback")
}

func portFree(port int) bool {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", net.JoinHostPort(loopback, strconv.Itoa(port)))
	return err == nil && listener.Close() == nil
}
