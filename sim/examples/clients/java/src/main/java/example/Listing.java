package example;

import com.google.enterprise.cloudsearch.sdk.indexing.IndexingApplication;
import com.google.enterprise.cloudsearch.sdk.indexing.template.ListingConnector;

/** Pushes every file's hash, and polls until stopped. It notices a deletion at a later poll. */
public final class Listing {
  public static void main(String[] args) throws InterruptedException {
    new IndexingApplication.Builder(new ListingConnector(new Folder()), args)
        .build()
        .start();
  }
}
