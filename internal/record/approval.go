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
	signature, err := sshsig.Sign(bytes.NewReader(approved(repo, epic, sha)), signer, sshsig.HashSHA512, approvalNamespace)
	if err != nil {
		return "", fmt.Errorf("sign the approval: %w", err)
	}
	return base64.StdEncoding.EncodeToString(signature.Marshal()), nil
}

// VerifyApproval reports whether one of the keys signed this approval.
func VerifyApproval(keys []ssh.PublicKey, repo, epic string, sha object.ID, signature string) bool {
	key, err := verify(approved(repo, epic, sha), signature, approvalNamespace)
	return err == nil && HasKey(keys, key)
}

func approved(repo, epic string, sha object.ID) []byte {
	return fmt.Appendf(nil, "repo %s\nepic %s\nsha %s\n", word(strings.ToLower(repo)), word(strings.ToLower(epic)), sha)
}
