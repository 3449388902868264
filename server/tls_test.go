package server_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"maps"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/posydb/posy/server"
	"github.com/posydb/posy/server/internal/transcript"
)

// An identity is a self-signed certificate for loopback.
type identity struct {
	certFile, keyFile string
	certificate       tls.Certificate
}

func newIdentity(t *testing.T) identity {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	check(t, err)
	save := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		check(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	id := identity{certFile: save("CERTIFICATE", certDER), keyFile: save("PRIVATE KEY", keyDER)}
	id.certificate, err = tls.LoadX509KeyPair(id.certFile, id.keyFile)
	check(t, err)
	return id
}

func (id identity) start(t *testing.T, config map[string]string) *server.Server {
	t.Helper()
	return start(t, server.Options{TLSConfig: &tls.Config{Certificates: []tls.Certificate{id.certificate}}, Config: config})
}

// dial connects to a server of this identity, and shows a certificate if given one.
func (id identity) dial(t *testing.T, srv *server.Server, shown ...identity) client {
	t.Helper()
	config := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "127.0.0.1"}
	config.RootCAs.AddCert(id.certificate.Leaf)
	for _, own := range shown {
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &own.certificate, nil }
	}
	socket := tls.Client(dial(t, srv, "tcp").socket, config)
	return client{transcript.NewConn(socket), t, socket}
}

// tlsPortSettings leaves the plain port closed.
func (id identity) tlsPortSettings(t *testing.T, changes map[string]string) map[string]string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	check(t, listener.Close())
	settings := map[string]string{
		"port": "0", "bind": "127.0.0.1", "tls-port": port,
		"tls-cert-file": id.certFile, "tls-key-file": id.keyFile, "tls-ca-cert-file": id.certFile,
	}
	maps.Copy(settings, changes)
	return settings
}

func TestTLSServesPipelinesAndNotPlainText(t *testing.T) {
	id := newIdentity(t)
	srv := id.start(t, nil)
	plain := dial(t, srv, "tcp")
	plain.write("SET plain 1\r\n")
	plain.wantEnd()

	c := id.dial(t, srv)
	reply := c.setLarge()
	c.write(getFlood)
	c.wantRaw(strings.Repeat(reply, flood))
	c.write("EXISTS plain\r\n")
	c.closeWrite()
	c.wantReplies(":0")
	c.wantEnd()
	dial(t, srv, "memory").want("PING", "+PONG")
}

func TestTLSClientCertificates(t *testing.T) {
	id, friend, stranger := newIdentity(t), newIdentity(t), newIdentity(t)
	for mode, want := range map[string][3]bool{"yes": {false, true, false}, "optional": {true, true, false}, "no": {true, true, true}} {
		srv := start(t, server.Options{Config: id.tlsPortSettings(t, map[string]string{"tls-auth-clients": mode, "tls-ca-cert-file": friend.certFile})})
		for i, shown := range [][]identity{nil, {friend}, {stranger}} {
			if reply, err := id.dial(t, srv, shown...).Ask("PING"); (reply == "+PONG") != want[i] {
				t.Errorf("tls-auth-clients %s, client %d: %s, %v", mode, i, reply, err)
			}
		}
	}
}

func TestBadTLSFilesAreNamed(t *testing.T) {
	id, other, missing := newIdentity(t), newIdentity(t), filepath.Join(t.TempDir(), "missing.pem")
	for _, bad := range []struct{ setting, value, want string }{
		{"tls-cert-file", "", "tls-cert-file"},
		{"tls-cert-file", missing, "missing.pem"},
		{"tls-cert-file", id.keyFile, "switched"},
		{"tls-key-file", other.keyFile, "does not match"},
		{"tls-ca-cert-file", "", "tls-auth-clients"},
		{"tls-ca-cert-file", missing, "missing.pem"},
		{"tls-ca-cert-file", id.keyFile, "no PEM certificate"},
	} {
		srv, err := server.Start(server.Options{Config: id.tlsPortSettings(t, map[string]string{bad.setting: bad.value})})
		if err == nil {
			check(t, srv.Close())
		}
		if err == nil || !strings.Contains(err.Error(), bad.want) || !strings.Contains(err.Error(), bad.setting) {
			t.Errorf("%s %q: got %v, want %q", bad.setting, bad.value, err, bad.want)
		}
	}
}

func TestStalledTLSClientsHoldUpNothing(t *testing.T) {
	id := newIdentity(t)
	srv := id.start(t, nil)
	silent, deaf := dial(t, srv, "tcp"), id.dial(t, srv)
	deaf.setLarge()
	deaf.write(getFlood + "SET done 1\r\n")
	id.dial(t, srv).await("EXISTS done", ":1")
	check(t, srv.Close())
	silent.wantEnd()
}

func TestMaxclientsUnderTLSCountsHandshakes(t *testing.T) {
	id := newIdentity(t)
	srv := id.start(t, map[string]string{"maxclients": "2"})
	first, silent := id.dial(t, srv), dial(t, srv, "tcp")
	first.await("INFO clients", "connected_clients:2")
	refused := id.dial(t, srv)
	refused.wantReplies("-ERR max number of clients reached")
	refused.wantEnd()
	check(t, silent.socket.Close())
	first.await("INFO clients", "connected_clients:1")
	id.dial(t, srv).want("PING", "+PONG")
}
