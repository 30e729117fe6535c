// One A/B traversal of a folder with Google's Node client.
//
//   node connector.js [URL] [FOLDER]
//
// Under indexq exec and indexq test, what is left out comes from INDEXQ_URL and INDEXQ_REPO.
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const { join } = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
// The whole of googleapis takes seconds to load.
const { cloudsearch: newClient } = require("googleapis/build/src/apis/cloudsearch");

const SOURCE = "datasources/demo";
const CHECKPOINT = join(process.env.INDEXQ_STATE ?? "", "next-queue.txt");
const INLINE_LIMIT = 100 * 1024;

const args = process.argv.slice(2);
const folder = args.pop() ?? process.env.INDEXQ_REPO;
const rootUrl = args.pop() ?? process.env.INDEXQ_URL;
if (!folder || !rootUrl || args.length > 0) {
  console.error("usage: node connector.js [URL] [FOLDER]");
  process.exit(2);
}

// No auth: the library would fetch its token from Google, whatever the key file says.
const cloudsearch = newClient({
  version: "v1",
  rootUrl,
  // By default no POST is retried, and nearly every indexing call is one.
  retryConfig: { retry: 5, httpMethodsToRetry: ["GET", "POST", "DELETE"] },
});
const items = cloudsearch.indexing.datasources.items;

// The client leaves a name's escapes as they are, so the server would decode them.
const inUrl = (name) => name.replaceAll("%", "%25");
const hash = (data) => createHash("sha256").update(data).digest("hex");
// Rises as bytes, because the time keeps its number of digits.
const version = () => btoa(String(Date.now()));

// Stops at a lasting error: a sweep after half a traversal would delete live documents.
async function traverse() {
  const queue = fs.existsSync(CHECKPOINT) ? fs.readFileSync(CHECKPOINT, "utf8") : "A";
  const old = queue === "A" ? "B" : "A";
  // Take back what a run that crashed had reserved.
  await finish(items.unreserve({ name: SOURCE, requestBody: { queue } }));

  for (const path of files("")) {
    const item = { queue, contentHash: hash(fs.readFileSync(join(folder, path))) };
    await items.push({ name: inUrl(`${SOURCE}/items/${encodeURIComponent(path)}`), requestBody: { item } });
  }

  const statusCodes = ["ERROR", "MODIFIED", "NEW_ITEM"];
  for (;;) {
    const { data } = await items.poll({ name: SOURCE, requestBody: { queue, statusCodes } });
    if (!data.items) break;
    for (const { name } of data.items) await index(name, queue);
  }

  // What still has the old label was not found again.
  await finish(items.deleteQueueItems({ name: SOURCE, requestBody: { queue: old } }));
  fs.writeFileSync(CHECKPOINT, old);
}

async function index(name, queue) {
  const path = decodeURIComponent(name.slice(`${SOURCE}/items/`.length));
  let data;
  try {
    data = fs.readFileSync(join(folder, path));
  } catch (error) {
    if (error.code !== "ENOENT") throw error;
    return finish(items.delete({ name: inUrl(name), version: version(), mode: "SYNCHRONOUS" })); // deleted since its push
  }
  const content = { contentFormat: "RAW", hash: hash(data) }; // TEXT would have to be UTF-8
  if (data.length <= INLINE_LIMIT) {
    content.inlineContent = data.toString("base64");
  } else {
    const { data: ref } = await items.upload({ name: inUrl(name), requestBody: {} });
    // Without rootUrl here, the content would go to Google.
    await cloudsearch.media.upload({ resourceName: ref.name, media: { mimeType: "text/plain", body: data } }, { rootUrl });
    content.contentDataRef = ref;
  }
  const item = {
    name,
    itemType: "CONTENT_ITEM",
    queue, // left out, it would become "default", where no sweep looks
    version: version(),
    acl: { readers: [{ gsuitePrincipal: { gsuiteDomain: true } }] },
    metadata: { title: path },
    content,
  };
  await finish(items.index({ name: inUrl(name), requestBody: { item, mode: "SYNCHRONOUS" } }));
}

// Waits for a call, and then for its operation.
async function finish(call) {
  let { data: operation } = await call;
  while (!operation.done) {
    await sleep(1000);
    ({ data: operation } = await cloudsearch.operations.get({ name: operation.name }));
  }
  if (operation.error) throw new Error(operation.error.message);
}

function* files(prefix) {
  for (const entry of fs.readdirSync(join(folder, prefix), { withFileTypes: true })) {
    if (entry.isDirectory()) yield* files(`${prefix}${entry.name}/`);
    else if (entry.isFile()) yield prefix + entry.name;
  }
}

traverse().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
