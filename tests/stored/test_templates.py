"""The built-in templates are rules: stored fights depend on them, and no content's fingerprint covers them."""

import hashlib
import json

import battlesim as bs
from battlesim.content.load import built_in_templates

# Only a new rules version may add a line here. A new template may change the last, if it goes at the end of the file.
DIGESTS = {2: "3d17a7d58b488225"}


def test_the_templates_change_only_with_the_rules_version():
    digest = hashlib.sha256(json.dumps(built_in_templates()[0]).encode()).hexdigest()[:16]
    assert digest == DIGESTS[bs.RULES_VERSION]


def test_copies_of_the_templates_keep_the_fingerprint_that_release_0_1_0_gave_them():
    copies = {f"my_{id}": {"like": id} for id in ("stun", "silence", "taunt", "lifesteal", "counter", "reflect")}
    copies["my_shield"] = {"like": "shield", "params": {"amount": 5}}
    copies["my_dot"] = {"like": "dot", "params": {"damage": 5}}
    assert bs.load_content({"statuses": copies}).fingerprint == "fc8c72eae6dd38d29ce3615040d543cc"
