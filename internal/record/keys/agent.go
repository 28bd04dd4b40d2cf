package keys

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// agentKey connects for each signature, so that a server outlives a restart of its agent.
type agentKey struct {
	socket string
	public ssh.PublicKey
}

func fromAgent(public ssh.PublicKey) (ssh.Signer, error) {
	key := agentKey{socket: os.Getenv("SSH_AUTH_SOCK"), public: public}
	if key.socket == "" {
		return nil, errors.New("no ssh-agent is running (SSH_AUTH_SOCK is not set)")
	}
	return key, key.use(func(ssh.AlgorithmSigner) error { return nil })
}

func (k agentKey) use(do func(ssh.AlgorithmSigner) error) error {
	connection, err := net.Dial("unix", k.socket)
	if err != nil {
		return fmt.Errorf("ssh-agent does not answer: %w", err)
	}
	defer func() { _ = connection.Close() }()
	signers, err := agent.NewClient(connection).Signers()
	if err != nil {
		return fmt.Errorf("ssh-agent does not list its keys: %w", err)
	}
	for _, signer := range signers {
		if held, ok := signer.(ssh.AlgorithmSigner); ok && bytes.Equal(held.PublicKey().Marshal(), k.public.Marshal()) {
			return do(held)
		}
	}
	return fmt.Errorf("ssh-agent does not hold %s", ssh.FingerprintSHA256(k.public))
}

func (k agentKey) PublicKey() ssh.PublicKey { return k.public }

func (k agentKey) Sign(random io.Reader, data []byte) (*ssh.Signature, error) {
	return k.SignWithAlgorithm(random, data, "")
}

func (k agentKey) SignWithAlgorithm(random io.Reader, data []byte, algorithm string) (signature *ssh.Signature, err error) {
	err = k.use(func(held ssh.AlgorithmSigner) (err error) {
		signature, err = held.SignWithAlgorithm(random, data, algorithm)
		return err
	})
	return signature, err
}
