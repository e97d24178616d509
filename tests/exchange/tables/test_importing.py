import re

import pandas as pd
import pytest

import workbench
from workbench import tables as tidy
from workbench.errors import FileError, SettingError
from workbench.exchange.tables import exporting, importing
from workbench.exchange.tables.reading import parse_table
from workbench.tasks.measuring import measures_with_people
from workbench.tasks.screens import Item, Screen, Trial

STIMULI = ["null", "NA", "nan", "TRUE", "007", "café", "слово"]


@pytest.fixture
def project():
    return workbench.open_project("lexical-decision")


def trials(project, text, columns=None, **options):
    return importing.import_trials(
        project, parse_table(text), columns, **options
    ).project.task.trials


def measure(project, text, columns=None, **options):
    done = importing.import_human_data(project, parse_table(text), columns, **options)
    return next(m for m in measures_with_people(done.project.task) if m.name == done.name)


def means(*given, **options):
    return {"/".join(point.at): point.mean for point in measure(*given, **options).human}


def lexicon(project, text, columns=None, **options):
    done = importing.import_lexicon(project, parse_table(text), columns, **options)
    return done.project.settings.lexicons[done.name]


def test_odd_words_reach_the_screen_and_are_found_in_memory(project, tmp_path):
    (tmp_path / "w.csv").write_text("\n".join(["word", *STIMULI]), encoding="utf-8")
    project = importing.import_lexicon(project, tmp_path / "w.csv").project
    project = importing.import_trials(project, tmp_path / "w.csv").project
    project = project.with_task({"advance": "any-key", "screens": ()})
    saved = workbench.save_project(project, tmp_path / "p.actrproj").path
    trace = "\n".join(map(str, workbench.run_model(saved)))
    assert len(set(re.findall(r"RETRIEVED-CHUNK (WORD-\w+)", trace))) == len(STIMULI)
    assert "RETRIEVAL-FAILURE" not in trace


def test_psychopy_conditions_become_trials(project):
    text = "prime,prime_duration,Target,corrAns,letterColor,Word length,value\n"
    text += "nurse,250,DOC,SPACE,Red,3,007\n"
    assert trials(project, text) == (
        Trial(
            screens=(Screen(text="nurse", timeout=0.25),),
            text="DOC",
            key="space",
            color="red",
            slots={"word-length": 3, "item-value": "007"},
        ),
    )


def test_the_user_overrules_a_guess(project):
    chosen = {"word": "ignore", "Cue": "screen1.text", "3": "text"}
    assert trials(project, "word,cue,other\na,b,c\n", chosen) == (
        Trial(screens=(Screen(text="b"),), text="c"),
    )
    with pytest.raises(SettingError, match="Did you mean condition"):
        trials(project, "word\na\n", {"word": "conditon"})


def test_a_wrong_cell_is_named_by_row_and_column(project):
    with pytest.raises(FileError, match=":4:2: error: Column key: The keyboard has no key 'jj'"):
        trials(project, "text,key\na,j\n\nb,jj\n")


def test_exported_trials_come_back_the_same(project, tmp_path):
    rows = (
        Trial(text="=1+1", key="=", timeout=150, slots={"duration": 3, "x": "a", "len": 1.5}),
        Trial(words="a b", screens=(Screen(), Screen(text="+", also=(Item(text="?", x=1),)))),
        Trial(text="NA", condition="1.10", block="b", copies=2, reward=-1, feedback=" no "),
        Trial(text="007", condition="1.1", also=(Item(text="-x", slots={"n": "007"}),)),
    )
    project = project.with_task({"trials": rows})
    tidy.save_csv(exporting.trials_table(project), tmp_path / "t.csv")
    assert importing.import_trials(project, tmp_path / "t.csv").project.task.trials == rows


@pytest.mark.parametrize(
    "text",
    [
        "condition,rt\nhigh,0.542\nlow,1.674\n",
        "Cond,Mean RT\nhigh,542\nlow,1674\n",
        'freq,n,"RT, ms",SD of RT,% correct\nhigh,20,542,80,97\nlow,20,1674,90,75\n',
        "condition;rt\n;ms\nhigh;542,0\nlow;1.674,0\n",
        "condition,latency\nhigh,542 ms\nlow,1.674 s\n",
        "high\t542\nlow\t1674\n",
        "subject,high,low\n1,500,1600\n2,584,1748\nSD,59,104\n",
        "condition,corrAns,go.rt,resp.corr,resp.rt,participant\n,,9.1,,,a\nhigh,j,,1,0.542,a\n"
        "high,j,,0,0.1,a\nlow,f,,1,[1.674],a\nlow,f,,0,None,a\n",
    ],
)
def test_times_come_out_in_seconds(project, text):
    assert means(project, text) == {"high": 0.542, "low": 1.674}


@pytest.mark.parametrize(
    "text",
    [
        "condition,accuracy\nhigh,1\nlow,0.75\n",
        "condition,rt,% correct\nhigh,500,100\nlow,600,75\n",
        "condition,correct\nhigh,100%\nlow,75%\n",
        "condition,% errors\nhigh,0\nlow,25\n",
        "condition,correct\nhigh,TRUE\n" + "low,TRUE\n" * 3 + "low,FALSE\n",
    ],
)
def test_shares_come_out_as_proportions(project, text):
    assert means(project, text, of="correct") == {"high": 1, "low": 0.75}


@pytest.mark.parametrize(
    ("heading", "cell", "unit", "mean"),
    [
        ("rt", "45", "s", 45),
        ("rt (ms)", "0.5", "s", 0.5),
        ("rt (s)", "540", "ms", 0.54),
        ("% correct", "0.9", "proportion", 0.9),
        ("correct", "18", "percent", 0.18),
    ],
)
def test_a_doubtful_unit_is_asked_for(project, heading, cell, unit, mean):
    text = f"condition,{heading}\na,{cell}\n"
    with pytest.raises(FileError, match="Choose the unit"):
        means(project, text)
    assert means(project, text, unit=unit) == {"a": mean}


def test_a_code_for_missing_data_is_not_averaged(project):
    assert means(project, "condition,rt\na,500\na,-99\na,600\n") == {"a": 0.55}
    with pytest.raises(FileError, match=r":3:2: .*-20 is not a possible time"):
        means(project, "condition,rt\na,500\na,-20\na,-31\na,-12\n")
    for times in ("0.5 999 0.6", "500 9999 600", "500 999 600 999"):
        with pytest.raises(FileError, match=r":3:2: .*99 looks like a code"):
            means(project, "condition,rt" + "".join(f"\na,{time}" for time in times.split()))
    assert means(project, "cond,rt\na,0.5\na,999\n", values={"rt": {999: ""}}) == {"a": 0.5}
    assert means(project, "condition,rt\na,801\na,999\n") == {"a": 0.9}


def test_each_participant_counts_once_and_wrong_trials_do_not(project):
    found = measure(project, "id,cond,rt,acc\n1,a,400,1\n1,a,600,1\n1,a,900,0\n2,A,700,1\n")
    assert (found.trials, found.human[0].mean, found.human[0].error) == ("correct", 0.6, 0.1)


def test_columns_are_matched_with_those_of_the_task(project):
    rows = [Trial(text="a", condition=c, slots={"fan": f}) for c in ("old", "new") for f in (1, 2)]
    project = project.with_task({"trials": rows})
    text = "type\tFan\trt\tse\nold\t1.00\t1100\t20\nold\t2.00\t1200\t20\nnew\t1.00\t1300\t20\n"
    assert means(project, text) == {"old/1": 1.1, "old/2": 1.2, "new/1": 1.3}
    assert measure(project, text).human[0].error == 0.02
    assert means(project, "RT_old,RT_new\n500,600\n") == {"old": 0.5, "new": 0.6}
    notes = importing.import_human_data(project, parse_table("cond,rt\nodl,500\n")).notes
    assert "No trial of the task has the condition odl. Replace each with one of old, new." in notes


def test_a_lexicon_takes_frequencies_per_million_before_counts(project):
    words = lexicon(project, "Word;FREQcount;SUBTLWF;Dom PoS\nthe;1501908;29449,18;Article\n")
    assert words.words == "form,frequency,freqcount,dom-pos\nthe,29449.18,1501908,Article\n"
    assert (words.scale, words.uses) == ("linear", 112.5)


def test_counts_and_logarithms_are_not_taken_for_frequencies_per_million(project):
    assert lexicon(project, "word,freq\na,49000000\nb,1000000\n").uses == 112.5 / 50
    assert lexicon(project, "word,Zipf-value\na,4.2\n").scale == "zipf"
    with pytest.raises(FileError, match="too few for a whole corpus"):
        lexicon(project, "word,FREQcount\nferry,271\n")
    assert lexicon(project, "word,FREQcount\nferry,271\n", uses=2.2).uses == 2.2
    with pytest.raises(FileError, match="Choose the scale"):
        lexicon(project, "word,Log_Freq_HAL\na,4.2\n")


def test_a_word_without_a_frequency_is_never_dropped_silently(project):
    text = "word,freq\na,1\nb,NULL\n"
    with pytest.raises(FileError, match=r":3:2: .*no frequency"):
        lexicon(project, text)
    assert lexicon(project, text, skip_incomplete=True).words == "form,frequency\na,1\n"


def test_an_exported_lexicon_comes_back_the_same(project, tmp_path):
    text = 'form,frequency,pos\n-ing,3.5,007\n"a,b",1,\nNA,2,n\n'
    project = project.replaced({("lexicons", "w"): {"words": text, "scale": "ln"}})
    tidy.save_csv(exporting.lexicon_table(project, "w"), tmp_path / "w.csv")
    assert importing.import_lexicon(project, tmp_path / "w.csv").project == project


@pytest.mark.parametrize(
    "name", "parser fan-effect paired-associates probability-learning word-frequency".split()
)
def test_the_examples_tables_come_back_the_same(name, tmp_path):
    project, path = workbench.open_project(name), tmp_path / "t.csv"
    if project.task.trials:
        tidy.save_csv(exporting.trials_table(project), path)
        assert importing.import_trials(project, path).project == project
    for each in project.task.measures:
        tidy.save_csv(exporting.means_table(project, each.name), path)
        measures = importing.import_human_data(project, path, name=each.name).project.task.measures
        assert each.model_copy(update={"source": "t.csv"}) in measures


def test_a_data_frame_is_imported_like_a_file():
    project = workbench.open_project("lexical-decision")
    times = pd.DataFrame(
        {
            "subject": [1, 1, 1, 2, 2, 2],
            "condition": ["High", "high", "low", "high", "low", "low"],
            "rt": [0.5, 0.7, 1.125, 0.8, 1.375, None],
        }
    )
    done = workbench.import_human_data(project, times, name="times")
    means = workbench.means_table(done.project, "times")
    assert means.to_numpy().tolist() == [["High", 0.7, 0.1], ["low", 1.25, 0.125]]
    with pytest.raises(workbench.WorkbenchError, match=r"the data frame:2:3: .*is too long"):
        workbench.import_human_data(project, times.replace(0.7, 1.7e9))
