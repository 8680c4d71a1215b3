"""The `personas` command, but it also names on standard error each sample that the archive has acknowledged."""

import json
import os

from archive_server.client import ArchiveClient
from console.__main__ import main

MARK = "acknowledged "


def witnessed(post_samples):
    def post_and_tell(client, post):
        receipt = post_samples(client, post)
        for run, verdict in zip(post.runs, receipt.verdicts, strict=True):
            for sample in run.samples:
                row = [post.epoch, verdict.persona, sample.opponent, sample.seed, sample.share]
                os.write(2, f"{MARK}{json.dumps(row)}\n".encode())
        return receipt

    return post_and_tell


if __name__ == "__main__":
    ArchiveClient.post = witnessed(ArchiveClient.post)
    main()
