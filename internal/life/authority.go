package life

import (
	"golang.org/x/crypto/ssh"

	"landbot/internal/checks"
	"landbot/internal/protocol"
	"landbot/internal/record"
)

// Policy is what the config says about the life of requests on one branch.
type Policy struct {
	Repo       string // as approvals are signed for it
	OwnerKeys  []ssh.PublicKey
	Observe    bool
	Desk       bool
	MaxReturns int // zero: no limit
}

// Speaker is who answers for a line, and the roles that the config gives them.
type Speaker struct {
	Account
	Worker, Coordinator, Owner bool
	// TookFrom is set when the config lists its login and means another account by it: to that one's id.
	TookFrom int64
}

// KeyHolder speaks on the command line, where holding the signing key is the authority.
var KeyHolder = Speaker{Account: Account{Login: "command-line"}, Owner: true}

// Leads reports whether the speaker may direct other people's epics.
func (s Speaker) Leads() bool { return s.Coordinator || s.Owner }

// HasRole reports whether the config lists the speaker at all.
func (s Speaker) HasRole() bool { return s.Worker || s.Leads() }

// lacksRole explains a missing role. To someone who holds a listed name, the usual words would be a riddle.
func (s Speaker) lacksRole(usual checks.Finding) []checks.Finding {
	if s.TookFrom != 0 {
		return []checks.Finding{checks.NameTaken(s.Login)}
	}
	return []checks.Finding{usual}
}

// objectToReady: a READY comes from the pull request's author, as a listed worker, or from a
// coordinator or owner.
func objectToReady(speaker Speaker, author Account) []checks.Finding {
	switch own := speaker.Is(author); {
	case speaker.Leads(), speaker.Worker && own:
		return nil
	case own:
		return speaker.lacksRole(checks.NotAWorker(speaker.Login))
	}
	return speaker.lacksRole(checks.NotTheAuthor(speaker.Login, author.Login))
}

// objectToWithdrawal: an epic is withdrawn by its worker, a coordinator or an owner. While nothing
// says whose it is, any worker may speak for it.
func objectToWithdrawal(speaker Speaker, worker Account) []checks.Finding {
	if speaker.Leads() || speaker.Is(worker) || speaker.Worker && worker.Login == "" {
		return nil
	}
	return speaker.lacksRole(checks.NotTheirs(speaker.Login, "the epic's worker, a coordinator or an owner"))
}

// objectToBrief: a brief or grant comes from a coordinator or owner. Where agents may share an
// owner's account, as owner_keys says, it does not come from the account that the work comes from.
func (p Policy) objectToBrief(speaker Speaker, author Account) []checks.Finding {
	switch {
	case !speaker.Leads():
		return speaker.lacksRole(checks.NotTheirs(speaker.Login, "a coordinator or an owner"))
	case p.signsApprovals() && speaker.Is(author):
		return []checks.Finding{checks.OwnBrief()}
	}
	return nil
}

func (p Policy) signsApprovals() bool { return len(p.OwnerKeys) > 0 }

// approval is what an APPROVE line puts into a record, or else why it does not count. With
// owner_keys only the signature counts, whoever posts it; without, nobody approves their own work.
func (p Policy) approval(line protocol.Line, speaker Speaker, author Account) (*record.Approval, []checks.Finding) {
	switch {
	case p.signsApprovals():
		return p.signedApproval(line, speaker)
	case !speaker.Owner:
		return nil, speaker.lacksRole(checks.NotTheirs(speaker.Login, "an owner"))
	case speaker.Is(author):
		return nil, []checks.Finding{checks.OwnApproval()}
	}
	return &record.Approval{By: speaker.Login}, nil
}

func (p Policy) signedApproval(line protocol.Line, speaker Speaker) (*record.Approval, []checks.Finding) {
	for _, key := range p.OwnerKeys {
		if !record.VerifyApproval([]ssh.PublicKey{key}, p.Repo, string(line.Epic), line.SHA, line.Signature) {
			continue
		}
		approval := &record.Approval{By: speaker.Login, Signature: line.Signature}
		if speaker == KeyHolder {
			approval.By = ssh.FingerprintSHA256(key) // no account posted it
		}
		return approval, nil
	}
	return nil, []checks.Finding{checks.Unsigned(p.Repo, line)}
}
