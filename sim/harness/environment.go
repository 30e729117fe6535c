package harness

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/rest"
)

// A connector under test sweeps, so one that still pointed at Google would sweep a real index against a made-up
// repository. Two things prevent that, each on its own: it gets no real credentials, and its HTTPS goes through
// indexq, which answers for Cloud Search. The functions here return variables in the form of process.Command.Env.

// credentialVariable matches the variables in which Google's libraries and tools look for a key or a token.
var credentialVariable = regexp.MustCompile(
	`(?i)^(INDEXQ_TOKEN$|(GOOGLE|GCLOUD|GCP|CLOUDSDK)_.*(CRED|KEY|TOKEN|SECRET|AUTH_|SERVICE_ACCOUNT))`)

// withoutCredentials leaves the throwaway key as the only credentials that Google's libraries can find.
func withoutCredentials(key, gcloudDir string) (env []string) {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if credentialVariable.MatchString(name) {
			env = append(env, name)
		}
	}
	// On Google's machines the metadata server hands out tokens. Nothing can listen on port 0.
	const nowhere = "127.0.0.1:0"
	return append(env,
		"GOOGLE_APPLICATION_CREDENTIALS="+key,
		"CLOUDSDK_CONFIG="+gcloudDir,
		"GCE_METADATA_HOST="+nowhere,
		"GCE_METADATA_IP="+nowhere,
		"GCE_METADATA_ROOT="+nowhere,
		"NO_GCE_CHECK=true",
		"METADATA_SERVER_DETECTION=none",
	)
}

// throughProxy sends HTTPS through the server at address, and makes clients trust its certificate.
func throughProxy(address *url.URL, trust rest.Trust) []string {
	usersExempt := strings.Fields(strings.ReplaceAll(cmp.Or(os.Getenv("no_proxy"), os.Getenv("NO_PROXY")), ",", " "))
	// The tunnel obeys the user's whole list, so a host that is dropped from it here is still reached directly.
	exempt := slices.DeleteFunc(slices.Clone(usersExempt), mayExemptGoogle)
	exempt = append(exempt, "localhost", address.Hostname())
	env := []string{
		"https_proxy=" + address.String(),
		"HTTPS_PROXY=" + address.String(),
		"no_proxy=" + strings.Join(exempt, ","),
		"NO_PROXY=" + strings.Join(exempt, ","),
		"NODE_USE_ENV_PROXY=1",
	}
	if slices.Contains(usersExempt, "*") {
		env = append(env, "http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY") // the * had turned these off
	}
	for _, name := range rest.TrustVariables {
		env = append(env, name+"="+trust.PEM)
	}
	return append(env, javaOptions(address, trust)...)
}

// mayExemptGoogle reports whether any client could take an entry of NO_PROXY to cover a host that indexq answers for.
// Clients differ on dots, ports and wildcards, so it takes the widest reading.
func mayExemptGoogle(entry string) bool {
	name, _, _ := strings.Cut(strings.ToLower(entry), ":")
	if name == "" { // an IPv6 address
		return false
	}
	return slices.ContainsFunc(rest.ProxiedHosts, func(host string) bool {
		matches, _ := path.Match("*"+strings.Trim(name, "."), host) // a bad pattern matches nothing
		return matches
	})
}

// javaOptions puts our options after the user's, in each variable that could otherwise override them.
func javaOptions(address *url.URL, trust rest.Trust) (env []string) {
	users := os.Getenv("JAVA_TOOL_OPTIONS")
	proxy := fmt.Sprintf("-Dhttps.proxyHost=%s -Dhttps.proxyPort=%s -Dhttp.nonProxyHosts=localhost|127.*|%[1]s",
		address.Hostname(), address.Port())
	// The trust store comes first, so that the user's own, which the repository may need, overrides it.
	env = append(env, fmt.Sprintf(`JAVA_TOOL_OPTIONS="-Djavax.net.ssl.trustStore=%s" %s "-Xbootclasspath/a:%s" %s`,
		trust.KeyStore, users, trust.BootClassPath, proxy))
	for _, name := range []string{"JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"} {
		if options := os.Getenv(name); options != "" {
			env = append(env, name+"="+options+" "+proxy)
		}
	}
	return env
}

var (
	ownVariable = regexp.MustCompile(`\$(INDEXQ_\w+)|\$\{(INDEXQ_\w+)\}`)
	shellName   = regexp.MustCompile(`^((ba|da|k|z|a|fi)?sh|cmd)$`)
	scriptFlag  = regexp.MustCompile(`^(-[a-z]*c|/[cC])$`)
)

// expandVariables puts the values of indexq's variables into a command's arguments, since the user's shell cannot know
// them. It leaves out a shell's script, where a value would become code, and which expands them itself.
func expandVariables(command, env []string) []string {
	values := valuesOf(env)
	values["INDEXQ_REPO"] = cmp.Or(values["INDEXQ_REPO"], os.Getenv("INDEXQ_REPO")) // under exec the user sets it
	expanded := slices.Clone(command)
	afterShell := false
	for i, argument := range command {
		if afterShell && scriptFlag.MatchString(command[i-1]) {
			continue
		}
		afterShell = afterShell || shellName.MatchString(programName(argument))
		expanded[i] = ownVariable.ReplaceAllStringFunc(argument, func(reference string) string {
			return cmp.Or(values[strings.Trim(reference, "${}")], reference)
		})
	}
	return expanded
}

func valuesOf(env []string) map[string]string {
	values := map[string]string{}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		values[name] = value
	}
	return values
}
