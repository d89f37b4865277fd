from gpdesk.ui.dialogs.preview import Preview

WIDE = "conc\ttreated\tuntreated\n1\t5\t3\n2\t8\t4\n3\t9\t\n"


def names(user):
    return [column.name for column in user.scene.measurements.inputs]


def test_a_recognised_paste_opens_stacked(user):
    user.paste(WIDE)
    user.click("Open")
    assert names(user) == ["conc", "group"]
    assert user.scene.measurements.y.values.tolist() == [5, 3, 8, 4, 9]


def test_a_refused_way_says_why_and_another_can_be_chosen(user):
    user.paste(WIDE)
    user.choose("Stack columns", "as pairs of x and y")
    assert "stacking" in user.front.notices.lines
    assert not user.front.open_button.isEnabled()
    user.choose("Stack columns", "no, keep as they are")
    user.click("Open")
    assert len(user.scene.table) == 3
    assert user.scene.source.options.stacking is None


def test_an_open_file_can_be_stacked_in_another_way(user, tmp_path):
    (path := tmp_path / "wide.tsv").write_text(WIDE)
    user.drop(path)
    user.click("Open")
    user.menu("File", "Stack columns…")
    assert isinstance(user.front, Preview)
    assert user.front.stacking.way.value == "groups"
    user.choose("Stack columns", "as replicates")
    assert user.front.roles.roles.x == (0,)


def test_a_stacked_paste_keeps_its_roles_when_it_is_offered_again(user):
    user.paste(WIDE)
    user.choose("Stack columns", "as replicates")
    user.click("Open")
    user.menu("File", "Stack columns…")
    assert user.front.roles.roles == user.scene.measurements.roles


def test_columns_that_are_not_stacked_can_be_further_results(user):
    user.paste("t\theat\tpressure\n1\t5\t3\n2\t8\t4\n3\t9\t7\n")
    user.tick("More results", "pressure")
    user.click("Open")
    assert len(user.scene.responses) == 2


def test_choosing_the_result_as_x_swaps_the_two(user):
    user.paste("t\theat\tpressure\n1\t5\t3\n2\t8\t4\n3\t9\t7\n")
    user.choose("y column", "heat")
    user.choose("x column", "heat")
    assert (user.front.roles.roles.x[0], user.front.roles.roles.y) == (1, 0)
