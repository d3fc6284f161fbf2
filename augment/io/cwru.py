"""Download the 12 kHz drive-end set of the Case Western Reserve University Bearing Data Center."""

import logging
from pathlib import Path

from augment.core.errors import InputError
from augment.core.files import replacing
from augment.core.progress import Progress, silent
from augment.io.outputs import check_outputs

URL = "https://engineering.case.edu/sites/default/files/"
RETRIES = 4
TIMEOUT_SECONDS = 60
# The files do not state their rate, and the healthy ones were recorded four times as fast.
FAULT_RATE, NORMAL_RATE = 12_000, 48_000
UNSTATED_RPM = {98: 1772, 99: 1750}  # The publisher's nominal speeds, for files that may not state their own.
# By file number: the fault with its size in thousandths of an inch, the load in horsepower, and the SHA-256.
FILES = {
    97: ("normal", 0, "16bf48babcf1c7ac224bc1a81cd9eafdb27e42d5cf559761907e067e8eeadf3c"),
    98: ("normal", 1, "37e6612c05e65c415dcfa2ab27a3fda648a5863160fa898b884a14743044e045"),
    99: ("normal", 2, "4b97e6b5361f45efb6951dc3b1aebcdb3b89cb69d0f96d6f5c297dd9f45eee75"),
    100: ("normal", 3, "88a5990cb541320e91505a1d72139e1993500ffe6e292a451011667f4138ca78"),
    105: ("inner07", 0, "f80b0ea04fd06b372a0eaec7c056543ea37e4bb4727a5b173d2a5bacd2aa9cab"),
    106: ("inner07", 1, "e5cec7cdd138e6cd1deb9ed8634e5aaa9bc1bd7094ddc075bff606580eb6e883"),
    107: ("inner07", 2, "111ba8996a115684661a13c913bd74d8029a59294492f88aec7b03e175fdd388"),
    108: ("inner07", 3, "d415f0e65128bfa0b118c2051c988fb0dc6ce3e4c8aa45fdc5ad1d0967462e7d"),
    118: ("ball07", 0, "b00628f8dd8d1d930af77fa465d1e5cdb385fe259489053f91f3680bda7f640e"),
    119: ("ball07", 1, "bc72d9df7668219e004a0f711232b23ec0aed393eb9bd8f9f5483426f6b51330"),
    120: ("ball07", 2, "e0b7a584c49af52335ff0904a97d4afcf02d045625c582de63a7c85ce10b489c"),
    121: ("ball07", 3, "52f686e984ba8e9b04a047a57416271cdb322cee57ee105dce58926a24b966cb"),
    130: ("outer07", 0, "35a095307d0971477049b343a1b5981dde465a58fb7f233ad89b035068c1717d"),
    131: ("outer07", 1, "7883f7b83beadc54b2f301767f9145ce07055707182fb0278fdf0a6bb53ce3cb"),
    132: ("outer07", 2, "17a69ed5d2270b42532e678e35bbe2fa04a2cc413cf2bf9e88c7692de8662d18"),
    133: ("outer07", 3, "53f076cb0d905cf46bffaee7736abce8224ffed777deed03c0c863d762a90c71"),
    169: ("inner14", 0, "f5448673725c4ea2735fe7d3fe4b16ad82b217eac6b62c4bf351c4549b0a5229"),
    170: ("inner14", 1, "bcb73a5208b67265468232a2e342f53719850901671d0ee28494f3af97621f46"),
    171: ("inner14", 2, "63d0fdc1a68e64610ddfaf56a9c224d6137ab7b5c0d318eea1d542b9e5ffc029"),
    172: ("inner14", 3, "f75170ceef70d5da475671de0d2e52a0acd9b3883ad422b6deaf2907d888ba24"),
    185: ("ball14", 0, "5bea2c60f177215ba3ec4ae287faf745d7e14aed1a12efe9e37b27c27044bafc"),
    186: ("ball14", 1, "1b3b6f3ad38e891feaa8026fe957b34f62f9082785089cc74f6878acdfe88ec5"),
    187: ("ball14", 2, "0f1338cce89beb5c8d8e5e154579bc576354e7c7d1617ebd1759662c6f3100b2"),
    188: ("ball14", 3, "1981614324d653c2522bea68fd4fd87e337495b117d12596db67abd1e10e7443"),
    197: ("outer14", 0, "fa571b47cd942f9514a920b403fb7c053cd442bb2963a360a96d0f61432f03e9"),
    198: ("outer14", 1, "dbd58e4585ca8f8332c708b15936987ec0990ca701359fd2483dae2719df5b49"),
    199: ("outer14", 2, "ca4e6407fdb68845a6973da6028477911a62d018580063749fe956441be95cf2"),
    200: ("outer14", 3, "2526483d2701220a700df8e6c9db0c527641b0887225907f4096610dd7120f4b"),
    209: ("inner21", 0, "9f723d6d9d2eba714c6dc50f99321dffa73d8b1e4d3605675b2c2251511eff80"),
    210: ("inner21", 1, "596692397e77e129a00f7b7a61c4c3ffd6c7a59979b89039e7f70a7431cce1c7"),
    211: ("inner21", 2, "8296a02ee489c2d16cbd9fc278ca2e29b22475cec70ebe840558c78b6b743dc1"),
    212: ("inner21", 3, "bfe13761f545a26b217db897a12d27e16fec74306aa86ade8dbdc8ebe587c253"),
    222: ("ball21", 0, "fcc0ee740fa123b1f4683f555458891719efb2857afd9fdee63e8fde0ed14469"),
    223: ("ball21", 1, "7287410fd2217e3b332c5ab4732a68963be046d7d17bd40efa41cabe6a0514e5"),
    224: ("ball21", 2, "8a16894c2ff4d6bcdb9f4c345c0d5f13737b3bd6d15015d6b566c86e7a3ee7b7"),
    225: ("ball21", 3, "ece92fa141af03473fdfca80d00d9112472a20340224514e79979c6ddc97a6cf"),
    234: ("outer21", 0, "ebcbdb96612e8085bbdbf81f0e5e8e8a8d1a693d1ec559c4894f7792771aa9b2"),
    235: ("outer21", 1, "667e4bf1f213f92d10dca71d494ad002d8fd22bfd8004b31a4c71ccf0d764b66"),
    236: ("outer21", 2, "c411d6d9826cba8073430555dc833e05fcbe4c38535f3eb7f03c525ea6797589"),
    237: ("outer21", 3, "233d1edb2daa963658369119e389e30f02aca551dd7bb028ab33e7ba63edfd20"),
}

log = logging.getLogger("augment")


def fetch_cwru(folder: Path, url: str | None = None, progress: Progress = silent) -> Path:
    """Download the files that `folder` lacks or holds damaged, and return their manifest."""
    import pooch

    manifest = folder / "manifest.csv"
    check_outputs([manifest])
    registry = {f"{number}.mat": checksum for number, (_, _, checksum) in FILES.items()}
    store = pooch.create(folder, (url or URL).rstrip("/") + "/", registry=registry, retry_if_failed=RETRIES)
    pooch.get_logger().setLevel(logging.WARNING)
    for done, name in enumerate(registry):
        progress("Downloading", done, len(registry))
        try:
            store.fetch(name, downloader=pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, chunk_size=2**16))
        except (OSError, ValueError) as error:
            if isinstance(error, OSError) and error.errno:  # The disk's errors have a number.
                raise
            cause = "its checksum is wrong" if type(error) is ValueError else type(error).__name__
            raise InputError(
                f"{store.get_url(name)}: could not be downloaded in {RETRIES + 1} tries ({cause}); check the "
                "connection and run this again, which keeps the files that are done"
            ) from error
    if manifest.exists() and manifest.read_bytes() != _manifest_text().encode():
        log.warning(
            f"Kept {manifest}, which has been edited or is from an earlier release. Remove it to list every file."
        )
        return manifest
    with replacing(manifest) as file:
        file.write(_manifest_text().encode())
    return manifest


def _manifest_text() -> str:
    lines = ["path,label,rate,bearing,channel,load,rpm"]
    for number, (label, load, _) in FILES.items():
        rate = NORMAL_RATE if label == "normal" else FAULT_RATE
        lines.append(f"{number}.mat,{label},{rate},6205,DE,{load},{UNSTATED_RPM.get(number, '')}")
    return "\n".join(lines) + "\n"
