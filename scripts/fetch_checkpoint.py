"""Fetches a model's weights into the Hugging Face Hub's cache, and prints their path."""

import argparse

from huggingface_hub import hf_hub_download

FILE = "model.safetensors"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="as OWNER/MODEL")
    model = parser.parse_args().model
    try:
        print(hf_hub_download(model, FILE))
    except Exception as error:  # The client and the HTTP library under it have many kinds.
        raise SystemExit(
            f"Cannot fetch {FILE} of {model} from the Hugging Face Hub: {error}\n\n"
            "Check the name and the network, or give a file that you have, such as one shard of a\n"
            "large model: scripts/quickstart FILE.safetensors"
        ) from None


if __name__ == "__main__":
    main()
