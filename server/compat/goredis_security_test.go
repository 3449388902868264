package compat

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"net"
	"testing"
	"time"

	"github.com/posydb/posy/server"
	"github.com/redis/go-redis/v9"
)

// goRedisWrite makes one attempt at a write, with a client of its own.
func goRedisWrite(t *testing.T, options redis.Options) error {
	options.MaxRetries, options.DialerRetries = -1, 1
	client := redis.NewClient(&options)
	defer client.Close()
	return client.Incr(t.Context(), "admitted").Err()
}

func TestGoRedisWithAPassword(t *testing.T) {
	const password = "correct horse"
	addr := startPosy(t, server.Options{Password: password}).Addr()
	for _, protocol := range []int{2, 3} {
		for _, test := range []struct{ user, password, want string }{
			{"", password, ""},
			{"default", password, ""},
			{"", "", "NOAUTH"},
			{"", "correct", "WRONGPASS"},
			{"ann", password, "WRONGPASS"},
		} {
			err := goRedisWrite(t, redis.Options{Addr: addr, Protocol: protocol, Username: test.user, Password: test.password, DB: 1})
			if (err == nil) != (test.want == "") || err != nil && !redis.HasErrorPrefix(err, test.want) {
				t.Errorf("RESP%d, %+v: got %v", protocol, test, err)
			}
		}
	}
	client := redis.NewClient(&redis.Options{Addr: addr, Password: password, DB: 1})
	defer client.Close()
	wantResult(t, client.Get(t.Context(), "admitted"), "4")
}

func TestGoRedisWithTLS(t *testing.T) {
	known, trusted := selfSigned(t)
	stranger, _ := selfSigned(t)
	addr := startPosy(t, server.Options{TLSConfig: &tls.Config{
		Certificates: []tls.Certificate{known}, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert,
	}}).Addr()
	for name, config := range map[string]*tls.Config{
		"no TLS":                 nil,
		"no certificate":         {RootCAs: trusted},
		"an unknown certificate": {RootCAs: trusted, Certificates: []tls.Certificate{stranger}},
	} {
		if err := goRedisWrite(t, redis.Options{Addr: addr, TLSConfig: config}); err == nil {
			t.Errorf("a client with %s got in", name)
		}
	}
	client := redis.NewClient(&redis.Options{Addr: addr, TLSConfig: &tls.Config{RootCAs: trusted, Certificates: []tls.Certificate{known}}})
	defer client.Close()
	wantResult(t, client.Exists(t.Context(), "admitted"), 0)
	goRedisFeed(t, client)
	goRedisLeaderboard(t, client)
	large := noise(4 << 20)
	wantResult(t, client.Set(t.Context(), "large", large, 0), "OK")
	if got, err := client.Get(t.Context(), "large").Result(); got != large {
		t.Errorf("a large value came back as %d bytes, %v", len(got), err)
	}
}

// selfSigned returns a certificate for the loopback address, and a pool that trusts it.
func selfSigned(t *testing.T) (tls.Certificate, *x509.CertPool) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	leaf, err := x509.ParseCertificate(der)
	if err != nil {
		t.Fatal(err)
	}
	pool := x509.NewCertPool()
	pool.AddCert(leaf)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}, pool
}
