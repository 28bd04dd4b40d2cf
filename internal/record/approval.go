package record

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"landbot/internal/git/object"
)

// With its own namespace, nothing else that an owner's key signs can pass as an approval.
const approvalNamespace = "landbot-approval"

// SignApproval returns an owner's signature, in base64, on one sha of one epic in one repository.
func SignApproval(signer ssh.Signer, repo, epic string, sha object.ID) (string, error) {
	return signApproval(signer, approved(repo, epic, sha))
}

// SignTestsApproval is SignApproval for an owner who also accepts what the tests check found.
// Anyone can post a signature again, so only what it signs can tell it from one made for the fence.
func SignTestsApproval(signer ssh.Signer, repo, epic string, sha object.ID) (string, error) {
	return signApproval(signer, approvedWithTests(repo, epic, sha))
}

// VerifyApproval reports whether one of the keys signed this approval, in either form.
func VerifyApproval(keys []ssh.PublicKey, repo, epic string, sha object.ID, signature string) bool {
	return signedWith(keys, approved(repo, epic, sha), signature) || VerifyTestsApproval(keys, repo, epic, sha, signature)
}

// VerifyTestsApproval reports whether one of the keys signed this approval with SignTestsApproval.
func VerifyTestsApproval(keys []ssh.PublicKey, repo, epic string, sha object.ID, signature string) bool {
	return signedWith(keys, approvedWithTests(repo, epic, sha), signature)
}

func signApproval(signer ssh.Signer, statement []byte) (string, error) {
	signature, err := sshsig.Sign(bytes.NewReader(statement), signer, sshsig.HashSHA512, approvalNamespace)
	if err != nil {
		return "", fmt.Errorf("sign the approval: %w", err)
	}
	return base64.StdEncoding.EncodeToString(signature.Marshal()), nil
}

func signedWith(keys []ssh.PublicKey, statement []byte, signature string) bool {
	key, err := verify(statement, signature, approvalNamespace)
	return err == nil && HasKey(keys, key)
}

func approved(repo, epic string, sha object.ID) []byte {
	return fmt.Appendf(nil, "repo %s\nepic %s\nsha %s\n", word(strings.ToLower(repo)), word(strings.ToLower(epic)), sha)
}

func approvedWithTests(repo, epic string, sha object.ID) []byte {
	return append(approved(repo, epic, sha), "check tests\n"...)
}
