package replica

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/crypto/ssh"
)

// ErrKeys means that a live replica signs with another key, and not as part of a rotation.
var ErrKeys = errors.New("replicas would sign with different keys")

// Keys is what a replica signs with and trusts, as fingerprints.
type Keys struct {
	signing string
	trusted []string
}

// KeysOf describes a replica's signing key and its trusted_keys.
func KeysOf(signing ssh.PublicKey, trusted []ssh.PublicKey) Keys {
	keys := Keys{signing: ssh.FingerprintSHA256(signing)}
	for _, key := range trusted {
		keys.trusted = append(keys.trusted, ssh.FingerprintSHA256(key))
	}
	return keys
}

type rekey struct {
	keys    Keys
	verdict chan error
}

// Rekey changes this replica's keys, unless the new ones clash with a live replica's.
func (p *Peers) Rekey(keys Keys) error {
	p.mu.Lock()
	same := keys.signing == p.keys.signing && slices.Equal(keys.trusted, p.keys.trusted)
	p.mu.Unlock()
	if same {
		return nil
	}
	asked := rekey{keys, make(chan error, 1)}
	p.rekeying <- asked
	signal(p.poked)
	select {
	case err := <-asked.verdict:
		return err
	case <-time.After(lease):
	}
	select {
	case err := <-asked.verdict:
		return err
	case <-p.rekeying:
		return errors.New("the keys changed, and this replica cannot compare them with the others' until it has rejoined them")
	}
}

// answer judges a change of keys. It returns an error only if the session failed.
func (p *Peers) answer(ctx context.Context, s *session, asked rekey) error {
	err := s.declare(ctx, asked.keys)
	if err == nil {
		p.mu.Lock()
		p.keys = asked.keys
		p.mu.Unlock()
	}
	asked.verdict <- err
	if errors.Is(err, ErrKeys) {
		return nil
	}
	return err
}

// namePrefix and the signing key's fingerprint make a session's application_name.
const namePrefix = "landbot "

// declare publishes the keys: the signing key in the session's name, and each trusted key as a
// shared lock. Two signing keys may run together only if each replica trusts the other's, for
// otherwise one would report the other's landings as unrecorded.
func (s *session) declare(ctx context.Context, keys Keys) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// Of two that start together, the second must see the first.
	if _, err := s.conn.Exec(ctx, "SELECT pg_advisory_lock($1, 0)", s.class("declaring")); err != nil {
		return err
	}
	err := s.compare(ctx, keys)
	if err == nil {
		err = s.publish(ctx, keys)
	}
	if _, failure := s.conn.Exec(ctx, "SELECT pg_advisory_unlock($1, 0)", s.class("declaring")); failure != nil {
		return failure
	}
	return err
}

func (s *session) compare(ctx context.Context, keys Keys) error {
	rows, _ := s.conn.Query(ctx, `WITH locks AS (`+sharedLocks+`)
		SELECT application_name, pid IN (SELECT pid FROM locks WHERE class = $2 AND id = $3)
		FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND pid IN (SELECT pid FROM locks WHERE class = $1)`,
		s.class("serving"), s.class("trusts"), hash31(keys.signing))
	var (
		name     string
		trustsUs bool
	)
	_, err := pgx.ForEachRow(rows, []any{&name, &trustsUs}, func() error {
		theirs, declared := strings.CutPrefix(name, namePrefix)
		if !declared || theirs == keys.signing || trustsUs && slices.Contains(keys.trusted, theirs) {
			return nil
		}
		return fmt.Errorf("%w: this one has %s, and a running one %s. Give every replica the same signing_key_file; "+
			"to rotate, first list both keys under trusted_keys on every replica", ErrKeys, keys.signing, theirs)
	})
	return err
}

func (s *session) publish(ctx context.Context, keys Keys) error {
	var trusted []int32
	for _, key := range keys.trusted {
		trusted = append(trusted, hash31(key))
	}
	if err := s.wear(ctx, "trusts", trusted); err != nil {
		return err
	}
	_, err := s.conn.Exec(ctx, "SELECT set_config('application_name', $1, false)", namePrefix+keys.signing)
	return err
}
