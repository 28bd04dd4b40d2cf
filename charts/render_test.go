package charts_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"landbot/test/testkit"
)

// Arguments of helm that give the sets of values.
const (
	sqlite   = "-f testdata/sqlite.yaml "
	replicas = sqlite + "-f testdata/replicas.yaml "
	command  = sqlite + "-f testdata/command.yaml "
)

// helm runs a verb on a copy of the chart. Reading its files tells go test's cache about them.
func helm(t *testing.T, verb, args string) (stdout []byte, err error) {
	t.Helper()
	program := testkit.Program(t, "helm", "install Helm, for instance with `micromamba install -c conda-forge kubernetes-helm`")
	dir := t.TempDir()
	testkit.Must(t, os.CopyFS(dir, os.DirFS(".")))
	cmd := exec.Command(program, strings.Fields(verb+" ./landbot --namespace bots --kube-version 1.33.0 "+args)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	if stdout, err = cmd.Output(); err != nil {
		return nil, errors.New(err.Error() + ": " + string(stdout) + stderr.String())
	}
	return stdout, nil
}

// release is the rendered objects, by "Kind/name".
type release map[string]*yaml.Node

func render(t *testing.T, args string) release {
	t.Helper()
	manifest, err := helm(t, "template landbot", args)
	testkit.Must(t, err)
	loader, err := yaml.NewLoader(bytes.NewReader(manifest))
	testkit.Must(t, err)
	objects := release{}
	for {
		var document yaml.Node
		err := loader.Load(&document)
		if errors.Is(err, io.EOF) {
			return objects
		}
		testkit.Must(t, err)
		object := document.Content[0]
		objects[child(object, "kind").Value+"/"+child(child(object, "metadata"), "name").Value] = object
	}
}

// child is a mapping's value, or the item of a list that has this name. It is nil if there is none.
func child(node *yaml.Node, name string) *yaml.Node {
	for i := 0; node != nil && i < len(node.Content); i++ {
		if node.Kind == yaml.MappingNode && i%2 == 0 && node.Content[i].Value == name {
			return node.Content[i+1]
		}
		if own := child(node.Content[i], "name"); node.Kind == yaml.SequenceNode && own != nil && own.Value == name {
			return node.Content[i]
		}
	}
	return nil
}

// Paths into a release: an object, then the names that child takes.
const (
	deployment = "Deployment/landbot spec "
	pod        = deployment + "template spec "
	container  = pod + "containers landbot "
	configFile = "ConfigMap/landbot data landbot.yaml"
)

// at decodes what is at a path. Where there is nothing, that is the zero value.
func at[T any](t *testing.T, r release, path string) (value T) {
	t.Helper()
	names := strings.Fields(path)
	node := r[names[0]]
	for _, name := range names[1:] {
		node = child(node, name)
	}
	if node != nil {
		testkit.Must(t, node.Decode(&value))
	}
	return value
}

// want compares what is at each path with a piece of YAML; "null" wants nothing there.
func (r release) want(t *testing.T, wanted map[string]string) {
	t.Helper()
	for path, text := range wanted {
		var value any
		testkit.Must(t, yaml.Unmarshal([]byte(text), &value))
		want, err := yaml.Marshal(value)
		testkit.Must(t, err)
		got, err := yaml.Marshal(at[any](t, r, path))
		testkit.Must(t, err)
		if !bytes.Equal(got, want) {
			t.Errorf("%s is\n%swant\n%s", path, got, want)
		}
	}
}

// mount lays out the pod's config and Secrets as the kubelet would, but below a scratch folder,
// and returns the config's path.
func (r release) mount(t *testing.T, secrets map[string]string) string {
	t.Helper()
	root := t.TempDir()
	write := func(path, content string) {
		testkit.Must(t, os.MkdirAll(filepath.Dir(root+path), 0o700))
		testkit.Must(t, os.WriteFile(root+path, []byte(content), 0o440))
	}
	type source struct {
		Secret struct {
			Name  string
			Items []struct{ Key, Path string }
		}
	}
	for _, source := range at[[]source](t, r, pod+"volumes secrets projected sources") {
		for _, item := range source.Secret.Items {
			write(at[string](t, r, container+"volumeMounts secrets mountPath")+"/"+item.Path, secrets[source.Secret.Name+"/"+item.Key])
		}
	}
	var moves []string
	for _, m := range at[[]map[string]string](t, r, container+"volumeMounts") {
		moves = append(moves, ": "+m["mountPath"]+"/", ": "+root+m["mountPath"]+"/")
	}
	config := strings.NewReplacer(moves...).Replace(at[string](t, r, configFile))
	write(at[string](t, r, container+"volumeMounts config mountPath")+"/landbot.yaml", config)
	return root + at[string](t, r, container+"env LANDBOT_CONFIG value")
}
