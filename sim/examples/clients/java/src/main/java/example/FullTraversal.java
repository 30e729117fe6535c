package example;

import com.google.enterprise.cloudsearch.sdk.indexing.IndexingApplication;
import com.google.enterprise.cloudsearch.sdk.indexing.template.FullTraversalConnector;

/** Indexes every file under one label, sweeps the other, and swaps them. */
public final class FullTraversal {
  public static void main(String[] args) throws InterruptedException {
    new IndexingApplication.Builder(new FullTraversalConnector(new Folder()), args)
        .build()
        .start();
  }
}
