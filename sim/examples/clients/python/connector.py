"""One A/B traversal of a folder with Google's Python client.

usage: connector.py [URL KEY_FILE] [FOLDER]

Under indexq exec and indexq test, what is left out comes from INDEXQ_URL, INDEXQ_KEY and INDEXQ_REPO.
"""

import base64
import hashlib
import json
import os
import sys
import time
from pathlib import Path
from urllib.parse import quote, unquote

from google.oauth2 import service_account
from googleapiclient import discovery, discovery_cache
from googleapiclient.http import MediaInMemoryUpload

SOURCE = "datasources/demo"
CHECKPOINT = Path(os.environ.get("INDEXQ_STATE", ""), "next-queue.txt")
INLINE_LIMIT = 100 * 1024
BATCH_SIZE = 100
RETRIES = 5


class Connector:
    def __init__(self, url, key_file, folder):
        credentials = service_account.Credentials.from_service_account_file(
            key_file, scopes=["https://www.googleapis.com/auth/cloud_search"]
        )
        # Change rootUrl, not api_endpoint: with the latter, batches still use https.
        document = json.loads(discovery_cache.get_static_doc("cloudsearch", "v1"))
        document["rootUrl"] = url.rstrip("/") + "/"
        self.service = discovery.build_from_document(document, credentials=credentials)
        self.items = self.service.indexing().datasources().items()
        self.folder = Path(folder)

    def traverse(self):
        """Stops at a lasting error: a sweep after half a traversal would delete live documents."""
        queue = CHECKPOINT.read_text() if CHECKPOINT.exists() else "A"
        old = "B" if queue == "A" else "A"
        # Take back what a run that crashed had reserved.
        self.finish(self.items.unreserve(name=SOURCE, body={"queue": queue}))

        paths = list(files(self.folder))
        for start in range(0, len(paths), BATCH_SIZE):
            self.push(paths[start : start + BATCH_SIZE], queue)

        poll = {"queue": queue, "statusCodes": ["ERROR", "MODIFIED", "NEW_ITEM"]}
        while polled := execute(self.items.poll(name=SOURCE, body=poll)).get("items"):
            for item in polled:
                self.index(item["name"], queue)

        # What still has the old label was not found again.
        self.finish(self.items.deleteQueueItems(name=SOURCE, body={"queue": old}))
        CHECKPOINT.write_text(old)

    def push(self, paths, queue):
        requests, failed = [], []

        def answered(number, _, error):
            if error:
                failed.append(requests[int(number)])

        batch = self.service.new_batch_http_request(callback=answered)
        for number, path in enumerate(paths):
            name = f"{SOURCE}/items/" + quote(path.relative_to(self.folder).as_posix(), safe="")
            body = {"item": {"queue": queue, "contentHash": digest(path.read_bytes())}}
            requests.append(self.items.push(name=in_url(name), body=body))
            batch.add(requests[number], request_id=str(number))
        batch.execute()
        # A batch neither raises nor retries when one of its parts fails.
        for request in failed:
            execute(request)

    def index(self, name, queue):
        path = unquote(name.removeprefix(f"{SOURCE}/items/"))
        try:
            data = (self.folder / path).read_bytes()
        except FileNotFoundError:  # deleted since its push
            self.finish(self.items.delete(name=in_url(name), version=version(), mode="SYNCHRONOUS"))
            return
        content = {"contentFormat": "RAW", "hash": digest(data)}  # TEXT would have to be UTF-8
        if len(data) <= INLINE_LIMIT:
            content["inlineContent"] = base64.b64encode(data).decode()
        else:
            ref = content["contentDataRef"] = execute(self.items.upload(name=in_url(name), body={}))
            media = MediaInMemoryUpload(data, mimetype="text/plain")
            execute(self.service.media().upload(resourceName=ref["name"], media_body=media))
        item = {
            "name": name,
            "itemType": "CONTENT_ITEM",
            "queue": queue,  # left out, it would become "default", where no sweep looks
            "version": version(),
            "acl": {"readers": [{"gsuitePrincipal": {"gsuiteDomain": True}}]},
            "metadata": {"title": path},
            "content": content,
        }
        self.finish(self.items.index(name=in_url(name), body={"item": item, "mode": "SYNCHRONOUS"}))

    def finish(self, request):
        """Makes a call and waits for its operation."""
        operation = execute(request)
        while not operation.get("done"):
            time.sleep(1)
            operation = execute(self.service.operations().get(name=operation["name"]))
        if "error" in operation:
            raise RuntimeError(operation["error"])


def execute(request):
    return request.execute(num_retries=RETRIES)


def in_url(name):
    """The client leaves a name's escapes as they are, so the server would decode them."""
    return name.replace("%", "%25")


def files(folder):
    """Unlike os.walk and rglob, this raises for a folder that it cannot read."""
    for entry in os.scandir(folder):
        if entry.is_dir(follow_symlinks=False):
            yield from files(entry)
        elif entry.is_file(follow_symlinks=False):
            yield Path(entry)


def digest(data):
    return hashlib.sha256(data).hexdigest()


def version():
    """Rises as bytes, because the time keeps its number of digits."""
    return base64.b64encode(b"%d" % (time.time() * 1000)).decode()


if __name__ == "__main__":
    given = sys.argv[1:]
    defaults = [os.environ.get(name) for name in ("INDEXQ_URL", "INDEXQ_KEY", "INDEXQ_REPO")]
    arguments = defaults[: 3 - len(given)] + given
    if len(given) not in (0, 1, 3) or not all(arguments):
        sys.exit(__doc__)
    Connector(*arguments).traverse()
