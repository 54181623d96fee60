package bus_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// certificates makes an authority, and a certificate from it for loopback.
func certificates(t *testing.T) bus.TLS {
	write := func(kind string, der []byte, err error) string {
		return file(t, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: testenv.Must(der, err)(t)})))
	}
	caKey, key := testenv.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t), testenv.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t)
	expires := time.Now().Add(time.Hour)
	ca := &x509.Certificate{Subject: pkix.Name{CommonName: "test authority"}, NotAfter: expires, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
	leaf := &x509.Certificate{Subject: pkix.Name{CommonName: "loopback"}, NotAfter: expires, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	caDER, caErr := x509.CreateCertificate(rand.Reader, ca, ca, caKey.Public(), caKey)
	leafDER, leafErr := x509.CreateCertificate(rand.Reader, leaf, ca, key.Public(), caKey)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(key)
	return bus.TLS{CA: write("CERTIFICATE", caDER, caErr), Cert: write("CERTIFICATE", leafDER, leafErr), Key: write("PRIVATE KEY", keyDER, keyErr)}
}

func TestMutualTLS(t *testing.T) {
	t.Parallel()
	ours, theirs := certificates(t), certificates(t)
	url := "tls://" + natsServer(t, fmt.Sprintf("jetstream: enabled\ntls {cert_file: %q, key_file: %q, ca_file: %q, verify: true, timeout: 30}", ours.Cert, ours.Key, ours.CA))
	s := testenv.Serve(t, testenv.Options{Args: []string{"--nats", url, "--nats-ca", ours.CA, "--nats-cert", ours.Cert, "--nats-key", ours.Key}})
	s.Submit(s.Agent(), testenv.Skill("hello", "", "Say hello."))

	mustRefuse(t, bus.Remote{URLs: url, TLS: bus.TLS{CA: theirs.CA, Cert: ours.Cert, Key: ours.Key}}, "--nats-ca")
	mustRefuse(t, bus.Remote{URLs: url, TLS: bus.TLS{CA: ours.CA, Cert: theirs.Cert, Key: theirs.Key}}, "--nats-cert")
	mustRefuse(t, bus.Remote{URLs: url, TLS: bus.TLS{CA: ours.CA}}, "--nats-cert")
	mustRefuse(t, bus.Remote{URLs: url, TLS: bus.TLS{CA: ours.CA, Cert: ours.Cert}}, "give both")
	mustRefuse(t, bus.Remote{URLs: "worker:" + password + "@" + natsServer(t, oneUser), TLS: bus.TLS{CA: ours.CA}}, "secure connection not available")
}

func TestEmbeddedTLS(t *testing.T) {
	t.Parallel()
	files := certificates(t)
	s := testenv.Serve(t, testenv.Options{Args: []string{"--nats-cert", files.Cert, "--nats-key", files.Key}})
	conn := testenv.Must(s.ConnectNATS("agent", s.AgentToken(), nats.RootCAs(files.CA)))(t)
	if !conn.TLSRequired() {
		t.Error("a client could do without TLS")
	}
}
