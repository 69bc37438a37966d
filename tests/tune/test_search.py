"""The tuner's times are the profiler's, and its search misses little."""

import json
from pathlib import Path

import pytest
from harness import TILEPOD, build, output_of, run
from tuning import Tuned, refusal

PROBE = Path(__file__).resolve().parents[2] / "share/tilepod/probes/gemm.cpp"
LAYOUTS = ["row", "col", "nz"]
FAMILIES = ["basic", "padding", "splitk", "epilogue"]


def profiled(candidate, layout_a, layout_b):
    numbers = [*candidate["shape"], LAYOUTS.index(layout_a), LAYOUTS.index(layout_b)]
    numbers += [FAMILIES.index(candidate["family"]), int(candidate["policy"] == "preload"), *candidate["l1"]]
    numbers += [
        candidate["l0"][2],
        *candidate["swizzle"],
        candidate["split_k"],
        0,
        int(candidate["family"] == "epilogue"),
    ]
    result = run(TILEPOD, "profile", "--no-data", "--json", "profile.json", build(PROBE), *numbers)
    assert result.returncode == 0, result.stderr
    return json.loads(Path("profile.json").read_text())["kernels"][0]["time_us"]


@pytest.mark.parametrize(
    ("shape", "layout_a", "layout_b", "pins"),
    [
        ("2048x2048x2048", "row", "col", []),
        ("1000x1000x1000", "col", "row", []),
        ("20x6144x4096", "row", "nz", []),
        ("100x300x9000", "row", "row", []),
        ("1500x1300x1100", "row", "row", ["--family", "padding"]),
        ("1500x1300x700", "row", "col", ["--family", "epilogue"]),
    ],
)
def test_the_top_five_agree_with_the_running_kernel(shape, layout_a, layout_b, pins):
    candidates = Tuned("--shape", shape, "--layout-a", layout_a, "--layout-b", layout_b, *pins).candidates
    assert [profiled(one, layout_a, layout_b) for one in candidates] == pytest.approx(
        [one["time_us"] for one in candidates], rel=0.03
    )


def test_an_operand_that_is_loaded_line_by_line_is_priced_so():
    pins = ["--l1", "128x256x256", "--top", 1]
    wide, narrow = (Tuned("--shape", f"128x{n}x512", *pins).winner for n in (65536, 65280))
    assert wide["time_us"] > 1.3 * narrow["time_us"]
    assert wide["time_us"] == pytest.approx(profiled(wide, "row", "row"), rel=0.15)


@pytest.mark.parametrize("shape", ["96x200x300", "2048x2048x2048"])
def test_the_search_is_near_the_exhaustive_one(shape):
    quick, thorough = (Tuned("--shape", shape, *flags).winner["time_us"] for flags in ([], ["--exhaustive"]))
    assert thorough * 0.99 <= quick <= thorough * 1.03


@pytest.mark.parametrize(
    "text",
    [
        "M,N,K\n64,32,48\n16,128,16\n",
        '\ufeff"K"; "name"; "m"; "n"\r\n48; "a;b"; 64; 32\r\n;;;\r\n16.0; c; 16; 128',
        "64\t32\t48\r16\t128\t16\r",
        "shape\n64x32x48\n\n16 \u00d7 128 \u00d7 16\n",
        "Shapes of the model,,\nM,N,K\n64,32,48\n16,128,16\n",
        "Llama 3, 8B\nM;N;K\n64;32;48\n16;128;16\n",
        "M\uff0cN\uff0cK\n64\uff0c32\uff0c48\n# attention\n16\uff0c128\uff0c16\n",
        "M,N,K,输出shape\n64,32,48,1x64x32\n16,128,16,1x16x128\n",
        "layer,M,N,K\nup,64,32,48\ndown,16,128,16\nTotal,80,160,64\n",
        "层,M,N,K\nup,64,32,48\ndown,16,128,16\n合计,80,160,64\n",
    ],
)
def test_a_list_as_spreadsheets_save_it(text):
    Path("shapes.csv").write_bytes(text.encode())
    winners = Tuned("--shapes", "shapes.csv").candidates
    assert winners == [Tuned("--shape", shape).winner for shape in ("64x32x48", "16x128x16")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("M,N,K\n8,8,8\n8,0,8\n", "shapes.csv:3: GEMM: the shape is 8x0x8"),
        ('M,N,K\n"4,096",8,8\n', "shapes.csv:2: the shape is '4,096x8x8'"),
        ("M,N,K\n4,096,8,8\n", "shapes.csv:2: '8' stands in column 4, which has no name"),
        ("M,N,K,dtype\n8,8,8,f64\n", "shapes.csv:2: dtype is 'f64'"),
        ("M,N,K\n", "shapes.csv has no shapes"),
        ("M,N,K\n8,8,8\n16,8,32\n8,24,8\n32,40,48\n", "shapes.csv:5: this row holds the sums"),
        ("M,N,K,shape\n8,8,8,8x8x16\n", "the shape is 8x8x16, but M, N and K say"),
    ],
)
def test_a_bad_list_is_refused_with_its_line(text, message):
    Path("shapes.csv").write_text(text)
    assert message in refusal("--shapes", "shapes.csv")


@pytest.mark.parametrize("column", ["dtype", "type", "Data Type", "数据类型"])
@pytest.mark.parametrize(("name", "short"), [("int8", "i8"), ("fp16", "f16"), ("float16", "f16"), ("bfloat16", "bf16")])
def test_a_list_with_types_as_people_name_them(column, name, short):
    Path("shapes.csv").write_text(f"M,N,K,{column}\n16,32,32,{name}\n", encoding="utf-8")
    assert f"16x32x32 {short} " in Tuned("--shapes", "shapes.csv").text
    assert f"16x32x32 {short}," in Tuned("--shape", "16x32x32", "--dtype", name).text


@pytest.mark.parametrize("shape", ["{}x128x128", "{}x1x1", "128x128x{}"])
def test_a_long_shape_takes_little_memory_and_time_in_proportion(shape):
    def predicted(extent):
        command = [TILEPOD, "tune", "--shape", shape.format(extent), "--l1", "128x128x128", "--swizzle", "1x0"]
        report = output_of("prlimit", f"--data={200 << 20}", "sh", "-c", '"$@" --json - 2>/dev/null', "sh", *command)
        return json.loads(report)["candidates"][0]["time_us"]

    assert 8 < predicted(10 << 20) / predicted(1 << 20) < 14, "L2 keeps much of the smaller product"
    assert "an extent may be up to 2^26" in refusal("--shape", shape.format((1 << 26) + 1))
