package host

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/posydb/posy/server/internal/config"
)

const (
	handshakeTimeout = 10 * time.Second
	// maxRefusalHandshakes bounds the connections that are kept, beyond
	// maxclients, only to be told why they are turned away.
	maxRefusalHandshakes = 32
)

// loadTLS reads the files of tls-port.
func loadTLS(settings *config.Values) (*tls.Config, error) {
	if settings.TLSCertFile == "" || settings.TLSKeyFile == "" {
		return nil, errors.New("tls-port needs tls-cert-file and tls-key-file")
	}
	certificate, err := tls.LoadX509KeyPair(settings.TLSCertFile, settings.TLSKeyFile)
	if err != nil {
		return nil, fmt.Errorf("cannot use tls-cert-file %q with tls-key-file %q: %w", settings.TLSCertFile, settings.TLSKeyFile, err)
	}
	c := &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	switch settings.TLSAuthClients {
	case config.ClientAuthNo:
		return c, nil
	case config.ClientAuthOptional:
		c.ClientAuth = tls.VerifyClientCertIfGiven
	default:
		c.ClientAuth = tls.RequireAndVerifyClientCert
	}
	c.ClientCAs, err = loadAuthorities(settings.TLSCACertFile)
	return c, err
}

func loadAuthorities(path string) (*x509.CertPool, error) {
	if path == "" {
		return nil, errors.New("tls-port needs tls-ca-cert-file to check clients' certificates, or else tls-auth-clients no")
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot use tls-ca-cert-file: %w", err)
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("tls-ca-cert-file %q holds no PEM certificate", path)
	}
	return pool, nil
}

// handshake reports whether the connection is ready for use, as any without TLS is.
func (c *conn) handshake() bool {
	secure, ok := c.Conn.(*tls.Conn)
	if !ok {
		return true
	}
	if c.client == nil {
		defer c.host.refusalHandshakes.Add(-1)
		if c.host.refusalHandshakes.Add(1) > maxRefusalHandshakes {
			return false
		}
	}
	_ = secure.SetDeadline(time.Now().Add(handshakeTimeout))
	err := secure.Handshake()
	_ = secure.SetDeadline(time.Time{})
	if err != nil && !c.killed.Load() {
		c.host.engine.WarnSparingly("a TLS handshake failed", "client", c.RemoteAddr().String(), "error", err)
	}
	return err == nil
}
