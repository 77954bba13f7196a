import numpy as np
import pytest

from engine.measurements import MeasurementsError, read_measurements, sheet

VALUES = [[1020.5, -3], [12.25, 4], [7, 0.5]]
SAME = {
    "clean": "wifi,5G\n1020.5,-3\n12.25,4\n7,0.5\n",
    "byte-order mark and CRLF": "\ufeffwifi,5G\r\n1020.5,-3\r\n12.25,4\r\n7,0.5",
    "CR": "wifi,5G\r1020.5,-3\r12.25,4\r7,0.5\r",
    "semicolons": "wifi;5G\n1020,5;-3\n12,25;4\n7;0,5\n",
    "thousands points": "sep=;\nwifi;5G\n1.020,5;−3\n12,25;4\n7;0,5\n",
    "thousands spaces": "wifi;5G\n1\xa0020,5;-3\n12,25;4\n7;0,5\n",
    "thousands commas": 'wifi,5G\n"1,020.5",-3\n12.25,4\n7,.5\n',
    "quoted decimal commas": 'wifi,5G\n"1020,5",-3\n"12,25",4\n7,"0,5"\n',
    "tabs": "wifi\t5G\n1.0205E+03\t-3\n12.25\t4\n7\t0.5\n",
    "spaces and blank rows": "\n wifi , 5G \n\n1020.5, -3\n  \n12.25 , 4\n,\n7,0.5,\n\n",
    "title": "Latency, March;;\nRows;3;\n;;\ntime;wifi;5G\n"
    "10:00;1020,5;-3\n10:01;12,25;4\n10:02;7;0,5",
    "title with no blank row": "Latency\nwifi,5G\n1020.5,-3\n12.25,4\n7,0.5\n",
    "index of a data frame": ",wifi,5G\n0,1020.5,-3\n1,12.25,4\n2,7,0.5\n",
    "addresses": "wifi,host,mac,5G\n"
    + "".join(f"{a},10.0.0.1:8080,00:11:22:33:44:55,{b}\n" for a, b in VALUES),
    "separators in every remark": "wifi,5G,remark\n"
    + "".join(f'{a},{b},"ok; fine|good"\n' for a, b in VALUES),
    "remarks": 'wifi,remark,5G\n1020.5,"rain;\nwind",-3\n12.25,,4\n7,dry,0.5\n',
}
CLOCKS = [
    ("2024-01-31T23:59:00Z", "2024-02-01T01:00:00.5+01:00", "2024-01-31T20:00:00-0500"),
    ("2024-01-31T23:59Z", "2024-02-01T01:00+01:00", "2024-02-01T00:01Z"),
    ("2024-01-31", "2024-01-31 00:01", "2024-01-31 00:01:30"),
    ("30/01/2024 9:00", "31/01/2024 8:00", "01/02/2024 7:00"),
    ("1/31/2024 11:00 AM", "1/31/2024 1:00 PM", "2/1/2024 12:00 AM"),
    ("01/02/2024", "01/03/2024", "02/01/2024"),
    ("31.01.24", "01.02.24", "02.02.24"),
    ("31 Jan 2024", "1 Feb 2024", "2 March 2024"),
    ("1706745540", "1706745600", "1706745660"),
    ("45322,5", "45322,75", "45323"),
    ("9:58", "9:59", "10:00"),
]


def read(text, decimal=None):
    return read_measurements(text.encode(), decimal)


def timed(stamps, order):
    rows = (f"{stamps[row]};{VALUES[row][0]};{VALUES[row][1]}\n" for row in order)
    return "Time;wifi;5G\n" + "".join(rows)


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_a_file_as_people_save_it_reads_as_the_clean_one(text):
    dataset = read(text).dataset
    assert dataset.columns == ["wifi", "5G"]
    assert dataset.values.tolist() == VALUES


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0)])
@pytest.mark.parametrize("stamps", CLOCKS)
def test_rows_come_in_time_order(stamps, order):
    dataset, notes = read(timed(stamps, order))
    assert dataset.values.tolist() == VALUES
    assert ("newest first" in notes[0].message) == (order[0] == 2)


def test_shuffled_rows_are_sorted():
    assert read(timed(CLOCKS[0], (1, 0, 2))).dataset.values.tolist() == VALUES


def test_a_date_and_a_time_column_are_one_clock():
    text = "day,hour,a\n2024-01-02,09:00,3\n2024-01-01,10:00,2\n2024-01-01,09:00,1\n"
    assert read(text).dataset.values.tolist() == [[1], [2], [3]]


def test_times_of_day_may_pass_midnight():
    text = "at,a\n23:58,1\n23:59,2\n00:00,3\n00:01,4\n"
    assert read(text).dataset.values.ravel().tolist() == [1, 2, 3, 4]


def test_round_trip_times_are_not_a_clock():
    dataset = read("time (ms)\n12\n9\n15\n").dataset
    assert dataset.values.ravel().tolist() == [12, 9, 15]


def test_numbers_may_name_columns_beside_a_clock():
    assert read("time,1,6\n10:00,3,4\n10:01,5,6\n").dataset.columns == ["1", "6"]


def test_a_gap_takes_the_value_measured_before_it():
    dataset, notes = read("date,a,b\n2024-01-03,3,6\n2024-01-02,n/a,5\n2024-01-01,1,\n")
    assert dataset.values.tolist() == [[1, 5], [1, 5], [3, 6]]
    assert [note.code for note in notes] == ["time_order", "gaps_filled", "gaps_filled"]
    assert "line 3" in notes[1].message


def test_columns_that_are_no_arms_are_left_out_with_the_reason():
    dataset, notes = read("a,rtt,rare,void\n1,12 ms,,\n2,13 ms,,\n3,14 ms,9,\n")
    assert dataset.columns == ["a"]
    for note, reason in zip(notes, ["`12 ms` on line 2", "2 of its 3", "empty"], strict=True):
        assert reason in note.message


@pytest.mark.parametrize(
    ("text", "decimal", "value"),
    [
        ("a;b\n1,234;1\n", ",", 1.234),
        ("a;b\n1,234;1\n", ".", 1234),
        ("a;b\n1.234;1\n", ",", 1234),
        ("a;b\n1,234;0,5\n", None, 1.234),
        ("a,b\n1.234,1\n", None, 1.234),
        ("a\n12,5\n13,5\n", ",", 12.5),
    ],
)
def test_the_decimal_mark_is_given_or_evident(text, decimal, value):
    assert read(text, decimal).dataset.values[0, 0] == value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no measurements"),
        ("a,b\n", "no measurements"),
        ("1,2\n3,4\n", "Line 1 .* Add a header"),
        ("a;b\n1;2\n1,234;5\n", "`a`, line 3: `1,234` may have .* `decimal`"),
        ("a;b\n1.234;5\n", "line 2: `1.234` may have"),
        ("a\n12,5\n13,5\n", "Line 1 .* `decimal`"),
        ("a;b\n1,5;2,5\n3.5;4\n", "line 3: `3.5` does not fit .* comma"),
        ("a,b\n1,2\n\n3,4\ninf,5\n6,7\n", "`a`, line 5: `inf` is not a number"),
        ("a,b\n1,2\n3,1e999\n", "line 3: `1e999` is beyond"),
        ("a,b\n#DIV/0!,2\n3,4\n5,6\n", "Line 2 has `#DIV/0!`"),
        ("a\nabout 3\n3\n5\n", "Line 2 has `about 3`"),
        ("a,b\nms,ms\n1,2\n3,4\n", "Line 2 has `ms`"),
        ("a,b\n-,-\n1,2\n3,4\n", "Line 2 has `-`"),
        ("a,b\n1 ms,2 ms\n", "line 2 .* units"),
        ("a,b\n1,2\n3,4,5\n6,7\n8,9\n", "Line 3 has more cells"),
        ('a,b\n1,2\n3,4\n5,6\n7,"8\n9,1\n', "Line 5 .* quotes"),
        ("a,a\n1,2\n", "Columns 1 and 2 are both called `a`"),
        ("a\x1b[2J,b\n1,2\n", "no name for a column"),
        ("site,a\nx,1\ny,2\nTotal,3\n", "Line 4 is a summary"),
        ("a,b\n1,2\n2,2\n3,2\n4,2\n10,8\n", "Line 6 holds the sum"),
        ("t,a\n2024-01-01,1\n2024-02-31,2\n2024-03-01,3\n", "line 3: `2024-02-31` is not a date"),
        ("t,a\nMar 5 10:00:01,1\nMar 5 10:00:00,2\n", "line 2: .* is not a date"),
        ("t,a\n01/02/2024,1\n02/01/2024,2\n", "day or its month first"),
    ],
)
def test_a_refusal_names_the_line_the_value_and_the_fix(text, message):
    with pytest.raises(MeasurementsError, match=message):
        read(text)


def test_another_encoding_is_refused():
    with pytest.raises(MeasurementsError, match="Line 1 is not UTF-8"):
        read_measurements("Köln\n1\n".encode("cp1252"))


def test_a_file_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(sheet, "MAX_CELLS", 10)
    with pytest.raises(MeasurementsError, match="over 10 cells"):
        read("a,b\n" + "1,2\n" * 6)


def test_every_digit_survives_a_file_of_several_batches(monkeypatch):
    monkeypatch.setattr(sheet, "BATCH_CELLS", 100)
    values = np.random.default_rng(1).normal(size=(500, 3)) * [1e-9, 1, 1e30]
    text = "a,b,c\n" + "\n".join(",".join(map(repr, row)) for row in values.tolist())
    assert np.array_equal(read(text).dataset.values, values)


@pytest.mark.parametrize("width", [1, 2])
def test_a_first_row_of_gaps_is_no_header(width):
    rows = [("wifi", "lte"), ("NA", "NA"), ("20", "27"), ("21", "28")]
    dataset = read("\n".join(",".join(row[:width]) for row in rows)).dataset
    assert dataset.columns == ["wifi", "lte"][:width]
    assert dataset.values[:, 0].tolist() == [20, 20, 21]


def test_a_carrier_is_no_clock():
    dataset = read("T-Mobile,Verizon\n3e9,1\n2e9,2\n4e9,3\n").dataset
    assert dataset.values.tolist() == [[3e9, 1], [2e9, 2], [4e9, 3]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("host,a\nx,1\ny,2\nTotal (ms),3\n", "Line 4 is a summary"),
        ("a,b\n1,5\n2,5\n3,4\n4,5\n10,\n", "Line 6 holds the sum"),
        ("wifi lte\n120 227\n130 228\n", "may be several numbers"),
    ],
)
def test_what_could_pass_for_measurements_is_refused(text, words):
    with pytest.raises(MeasurementsError, match=words):
        read(text)
