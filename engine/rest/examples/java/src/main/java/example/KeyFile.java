package example;

import com.google.api.client.googleapis.auth.oauth2.GoogleCredential;
import com.google.enterprise.cloudsearch.sdk.config.Configuration;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collection;

/**
 * Credentials that get their token from the key file's token_uri. The SDK's own factory drops that
 * field, and so asks Google even when api.rootUrl points at indexq.
 */
final class KeyFile {
  static GoogleCredential credential(Collection<String> scopes) throws IOException {
    String path = Configuration.getString("api.serviceAccountPrivateKeyFile", null).get();
    try (InputStream key = new FileInputStream(path)) {
      return GoogleCredential.fromStream(key).createScoped(scopes);
    }
  }
}
