package example;

import com.google.api.client.http.ByteArrayContent;
import com.google.api.services.cloudsearch.v1.model.Item;
import com.google.api.services.cloudsearch.v1.model.PushItem;
import com.google.common.hash.Hashing;
import com.google.enterprise.cloudsearch.sdk.CheckpointCloseableIterable;
import com.google.enterprise.cloudsearch.sdk.CheckpointCloseableIterableImpl;
import com.google.enterprise.cloudsearch.sdk.RepositoryException;
import com.google.enterprise.cloudsearch.sdk.config.Configuration;
import com.google.enterprise.cloudsearch.sdk.indexing.Acl;
import com.google.enterprise.cloudsearch.sdk.indexing.IndexingItemBuilder;
import com.google.enterprise.cloudsearch.sdk.indexing.IndexingService.ContentFormat;
import com.google.enterprise.cloudsearch.sdk.indexing.template.ApiOperation;
import com.google.enterprise.cloudsearch.sdk.indexing.template.ApiOperations;
import com.google.enterprise.cloudsearch.sdk.indexing.template.PushItems;
import com.google.enterprise.cloudsearch.sdk.indexing.template.Repository;
import com.google.enterprise.cloudsearch.sdk.indexing.template.RepositoryContext;
import com.google.enterprise.cloudsearch.sdk.indexing.template.RepositoryDoc;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The files below the configured folder, or below INDEXQ_REPO. The SDK escapes their ids. */
final class Folder implements Repository {
  private Path root;

  @Override
  public void init(RepositoryContext context) {
    root = Path.of(Configuration.getString("folder", System.getenv("INDEXQ_REPO")).get());
  }

  /** For FullTraversalConnector, which indexes all of these and sweeps the rest. */
  @Override
  public CheckpointCloseableIterable<ApiOperation> getAllDocs(byte[] checkpoint)
      throws RepositoryException {
    List<ApiOperation> documents = new ArrayList<>();
    for (String id : ids()) {
      documents.add(document(id, read(id)));
    }
    return new CheckpointCloseableIterableImpl.Builder<>(documents).build();
  }

  /** For ListingConnector: the queue compares these hashes with the indexed ones. */
  @Override
  public CheckpointCloseableIterable<ApiOperation> getIds(byte[] checkpoint)
      throws RepositoryException {
    PushItems.Builder pushes = new PushItems.Builder();
    for (String id : ids()) {
      pushes.addPushItem(id, new PushItem().setContentHash(hash(read(id))));
    }
    return new CheckpointCloseableIterableImpl.Builder<>(List.<ApiOperation>of(pushes.build()))
        .build();
  }

  /** For ListingConnector: answers a polled item, which may be gone, unchanged or changed. */
  @Override
  public ApiOperation getDoc(Item item) throws RepositoryException {
    String id = item.getName();
    if (!exists(item)) {
      return ApiOperations.deleteItem(id);
    }
    byte[] content = read(id);
    if (item.getContent() != null && hash(content).equals(item.getContent().getHash())) {
      return new PushItems.Builder().addPushItem(id, new PushItem().setType("NOT_MODIFIED")).build();
    }
    return document(id, content);
  }

  @Override
  public boolean exists(Item item) {
    return !Files.notExists(path(item.getName())); // unreadable is not deleted
  }

  @Override
  public CheckpointCloseableIterable<ApiOperation> getChanges(byte[] checkpoint) {
    return null; // a folder has no change feed
  }

  @Override
  public void close() {}

  /** The SDK uploads content of over 100,000 bytes, and sends the rest inline. TEXT would have to be UTF-8. */
  private ApiOperation document(String id, byte[] content) {
    Item item =
        new IndexingItemBuilder(id)
            .setItemType(IndexingItemBuilder.ItemType.CONTENT_ITEM)
            .setTitle(IndexingItemBuilder.FieldOrValue.withValue(path(id).getFileName().toString()))
            .setAcl(new Acl.Builder().setReaders(List.of(Acl.getCustomerPrincipal())).build())
            .build();
    return new RepositoryDoc.Builder()
        .setItem(item)
        .setContent(new ByteArrayContent("text/plain", content), hash(content), ContentFormat.RAW)
        .build();
  }

  private List<String> ids() throws RepositoryException {
    try (Stream<Path> paths = Files.walk(root)) {
      return paths.filter(Files::isRegularFile).map(this::id).toList();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** An id must hold no plus sign: the SDK's HTTP client would send it as a space. */
  private String id(Path path) {
    String relative = root.relativize(path).toString().replace(File.separatorChar, '/');
    return relative.replace("%", "%25").replace("+", "%2B");
  }

  private Path path(String id) {
    return root.resolve(id.replace("%2B", "+").replace("%25", "%"));
  }

  private byte[] read(String id) throws RepositoryException {
    try {
      return Files.readAllBytes(path(id));
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static String hash(byte[] content) {
    return Hashing.sha256().hashBytes(content).toString();
  }

  private static RepositoryException failure(IOException e) {
    return new RepositoryException.Builder().setErrorMessage(e.toString()).setCause(e).build();
  }
}
