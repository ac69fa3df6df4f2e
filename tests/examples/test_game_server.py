import re


def test_the_bot_s_meteors_land_and_the_record_reproduces_the_battle(printed, example):
    output = printed("--speed", "200")
    casts = [(int(at), int(lands)) for at, lands in re.findall(r"cast at (\d+) ms lands at (\d+) ms", output)]
    assert {lands - at for at, lands in casts} == {example.CONTENT.game.spells["meteor"].cast_ms}
    assert "(surrender)" not in output and output.endswith("The record gives the same replay: True\n")
