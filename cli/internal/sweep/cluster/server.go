package cluster

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/reckon/reckon/cli/internal/sweep"
)

// Listen says where a server in this process takes workers.
type Listen struct {
	// Host is loopback if empty, and Port any free one if 0.
	Host string
	Port int
	// Cert and Key, if set, are the files for TLS, which workers must then use.
	Cert, Key string
}

// errStorage marks a failure of the embedded server's files.
var errStorage = errors.New("cannot write the queue")

// start starts a JetStream server with its files in dir, and returns its URL.
// If it fails later, it calls fail.
func (l Listen) start(
	ctx context.Context, fail context.CancelCauseFunc, c Config, dir string,
) (*server.Server, string, error) {
	scheme := "nats://"
	options := &server.Options{
		Host: cmp.Or(l.Host, "127.0.0.1"), Port: cmp.Or(l.Port, server.RANDOM_PORT), Authorization: c.Token,
		JetStream: true, StoreDir: dir, NoSigs: true,
		AuthTimeout: 10, TLSTimeout: 10, // seconds; the defaults are too short for a busy machine
	}
	if l.Cert != "" {
		pair, err := tls.LoadX509KeyPair(l.Cert, l.Key)
		if err != nil {
			return nil, "", fmt.Errorf("%s and %s: %w", l.Cert, l.Key, err)
		}
		options.TLSConfig = &tls.Config{Certificates: []tls.Certificate{pair}}
		scheme = "tls://"
	}
	s, err := server.NewServer(options)
	if err != nil {
		return nil, "", err
	}
	s.SetLogger(logger(fail), false, false)
	s.Start()
	for ctx.Err() == nil && !s.ReadyForConnections(100*time.Millisecond) { //nolint:revive // it does the waiting
	}
	if ctx.Err() != nil {
		s.Shutdown()
		return nil, "", context.Cause(ctx)
	}
	address := s.Addr().(*net.TCPAddr)
	if !address.IP.IsLoopback() && l.Cert == "" {
		c.Logf("without --tls-cert and --tls-key, anyone who can read this network can read the token")
	}
	host := options.Host
	if name, err := os.Hostname(); err == nil && address.IP.IsUnspecified() {
		host = name
	}
	return s, scheme + net.JoinHostPort(host, fmt.Sprint(address.Port)), nil
}

// logger is the only way in which a server tells that it cannot listen or
// store. Its other errors are those of clients, who hear of them themselves.
type logger context.CancelCauseFunc

func (fail logger) Fatalf(format string, args ...any) { fail(fmt.Errorf(format, args...)) }

func (fail logger) Errorf(format string, args ...any) {
	if strings.HasPrefix(format, "Filestore") || strings.HasPrefix(format, "JetStream") {
		fail(sweep.Unwritable(fmt.Errorf("%w: %s", errStorage, fmt.Sprintf(format, args...))))
	}
}

func (logger) Warnf(string, ...any)   {}
func (logger) Noticef(string, ...any) {}
func (logger) Debugf(string, ...any)  {}
func (logger) Tracef(string, ...any)  {}
