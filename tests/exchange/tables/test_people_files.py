"""People's data in the layouts that experiment programs write. All of them are made up."""

import io
import json
import zipfile

import openpyxl
import pytest
from typer.testing import CliRunner

import workbench
from workbench.cli import app

PSYCHOPY = """\
word,condition,corrAns,practice.thisN,trials.thisN,ready.keys,ready.rt,key_resp.keys,key_resp.corr,\
key_resp.rt,key_resp.duration,participant,expName,frameRate,
,,,,,space,8.5,,,,,{who},ldt,60,
tree,word,j,0,,,,j,1,1.9,None,{who},ldt,60,
river,word,j,,0,,,['j'],1,"[{fast}, 0.9]",None,{who},ldt,60,
toma,nonword,f,,1,,,f,1,0.75,None,{who},ldt,60,
stone,word,j,,2,,,f,0,0.9,None,{who},ldt,60,
blick,nonword,f,,3,,,None,0,,,{who},ldt,60,
"""
JSPSYCH = """\
rt,trial_type,subject_id,task,condition,correct
6000,html-keyboard-response,1,,,
null,html-keyboard-response,1,fixation,word,false
500,html-keyboard-response,1,response,word,true
2000,html-keyboard-response,1,pause,word,
700,html-keyboard-response,1,response,nonword,true
2000,html-keyboard-response,1,pause,nonword,
"""
UNSCORED = "\n".join(line.rpartition(",")[0] for line in JSPSYCH.splitlines())
SURVEYED = """\
rt,trial_type,time_elapsed,responses,button_pressed
500,image-button-response,1,,0
700,image-button-response,2,,1
9000,survey-text,3,calm,
8000,survey-text,4,tired,
"""
BROWSER = [
    {"trial_type": "html-keyboard-response", "stimulus": "Read this first", "rt": 6000},
    {"trial_type": "html-keyboard-response", "stimulus": "<b>plum</b>", "rt": 500, "correct": True},
    {"trial_type": "html-keyboard-response", "stimulus": "<p>+</p>", "correct": False},
    {"trial_type": "html-keyboard-response", "stimulus": "kale", "rt": 520, "correct": True},
    {"trial_type": "html-keyboard-response", "stimulus": "fig", "rt": None, "correct": False},
]
TWO_SCREENS = """\
Subject\tCondition\tIntro.ACC\tIntro.RT\tFixation.ACC\tFixation.RT\tProbe.ACC\tProbe.RT
1\tnear\t0\t2100\t0\t0\t1\t480
1\tfar\t0\t2100\t0\t0\t1\t560
1\tnear\t0\t2100\t0\t0\t1\t500
1\tfar\t0\t2100\t0\t0\t0\t580
"""
TYPED_HEADER = """\
STRING\tINTEGER\tSTRING\tSTRING\tSTRING
EXPNAME\tSUBJECT\tVARIABLE\tVARIABLE\tVARIABLE
1\t1\t2\t2\t2
ExperimentName\tSubject\tCondition\tProbe.ACC\tProbe.RT
reach\t1\tnear\t1\t480
reach\t1\tfar\t1\t560
"""
NO_GO = """\
Subject,condition,Stim.ACC,Stim.RT
1,go,1,400
1,go,1,440
1,go,0,0
1,nogo,1,0
2,go,1,500
"""
GORILLA = """\
Event Index,Participant Private ID,randomiser-ab12,Screen Number,Zone Type,Reaction Time,Response,\
Attempt,Correct,Incorrect,Timed Out,display,Type
1,71,A,1,continue_button,9000,,,0,1,,intro,
2,71,A,1,timelimit_screen,500,,,0,1,1,trial,word
3,71,A,2,content_audio,20,AUDIO STARTED,1,0,1,,trial,word
4,71,A,2,response_keyboard,520,yes,1,1,0,,trial,word
5,71,A,2,response_keyboard,900,yes,2,1,0,,trial,word
6,71,A,2,response_keyboard,700,no,1,1,0,,trial,nonword
7,71,A,2,timelimit_screen,3000,,,0,1,1,trial,nonword
1,72,B,2,response_keyboard,580,yes,1,1,0,,trial,word
END OF FILE,,,,,,,,,,,,
"""
NEWER_GORILLA = """\
Participant Private ID,Trial Number,Display,Screen,Response Type,Response,Reaction Time,Correct,\
Object Name,Spreadsheet: Display,Spreadsheet: Condition,Spreadsheet: Correct
71,,,,info,BEGIN,,0,,,,
71,1,Trial,Cross,timedOut,,500,1,screen,Trial,a,2
71,1,Trial,Probe,info,audio started,20,1,Audio,Trial,a,2
71,1,Trial,Probe,response,2,600,1,Keys,Trial,a,2
71,1,Trial,Probe,response,5,1400,1,Scale,Trial,a,2
71,2,Trial,Probe,timedOut,,3000,0,screen,Trial,b,3
71,3,Trial,Probe,response,No Response,3001,1,Keys,Trial,b,3
71,4,Trial,Probe,response,3,800,1,Keys,Trial,b,3
71,4,Trial,Probe,timedOut,,3000,0,screen,Trial,b,3
71,1,End,Thanks,continue,,9000,1,Button,End,,
"""
OPENSESAME = """\
acc,avg_rt,cond,correct,correct_probe,correct_welcome,count_probe,practice,response,response_time,\
response_time_probe,response_time_welcome,subject_nr
100,990,a,1,1,undefined,0,yes,z,990.0,990,7000,3
100,745,a,1,1,undefined,1,no,z,500.0,500,7000,3
66,1163,b,0,0,undefined,2,no,None,2000.0,2000,7000,3
75,1047,b,1,1,undefined,3,no,m,700.0,700,7000,3
"""
REPEATED = """\
subject_nr,count_hint,count_probe,response_time,response_time_hint,response_time_probe
1,0,NA,900,900,NA
1,0,0,500,900,500
1,0,1,500,900,500
1,0,1,500,900,500
1,0,2,800,900,800
"""


def eprime_log():
    def frame(level, **values):
        lines = [f"{name.replace('_', '.')}: {value}" for name, value in values.items()]
        lines = [f"Level: {level}", "*** LogFrame Start ***", *lines, "*** LogFrame End ***"]
        return ["\t" * (level - 1) + line for line in lines]

    lines = ["*** Header Start ***", "Experiment: reach", "Subject: 4", "*** Header End ***"]
    for condition, rt in ("near", 480), ("far", 560):
        lines += frame(3, Level=1, Probe_ACC=1, Probe_RT=rt) + frame(3, Probe_ACC=0, Probe_RT=0)
        lines += frame(2, Condition=condition)
    return "\r\n".join(lines + frame(1, Subject=4)).encode("utf-16")


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(files, options="", status=0):
        files = files if isinstance(files, dict) else {"t.txt": files}
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        sources = dict.fromkeys(name.partition("/")[0] for name in files)
        done = CliRunner().invoke(app, ["table", "human", *sources, "--json", *options.split()])
        assert done.exit_code == status, done.output
        return done.stderr if status else json.loads(done.stdout)

    return run


def means(found):
    return {"/".join(each["at"].values()): each["mean"] for each in found["conditions"]}


@pytest.mark.parametrize(
    ("text", "options", "right"),
    [
        (JSPSYCH, "", {"nonword": 0.7, "word": 0.5}),
        (JSPSYCH, "--of correct", {"nonword": 1, "word": 1}),
        (UNSCORED, "--only task=response", {"nonword": 0.7, "word": 0.5}),
        (json.dumps(BROWSER), "", {"": 0.51}),
        (json.dumps({"trials": BROWSER}), "--of correct", {"": pytest.approx(2 / 3)}),
        (json.dumps(BROWSER[:2]) + "\n" + json.dumps(BROWSER[2:]), "", {"": 0.51}),
        (json.dumps(json.dumps(BROWSER)), "", {"": 0.51}),
        (SURVEYED, "--only trial_type=image-button-response", {"": 0.6}),
        ("Subject,Go.ACC,Go.RT\n1,0,400\n1,0,500\n1,1,0\n", "", {"": 0.45}),
        (TWO_SCREENS, "--column Probe.RT=rt", {"far": 0.56, "near": 0.49}),
        (TWO_SCREENS, "--column Probe.ACC=correct", {"far": 0.56, "near": 0.49}),
        (TWO_SCREENS, "--column Probe.RT=value", {"far": 0.56, "near": 0.49}),
        (TYPED_HEADER, "", {"far": 0.56, "near": 0.48}),
        (eprime_log(), "", {"far": 0.56, "near": 0.48}),
        (eprime_log(), "--of correct", {"far": 0.5, "near": 0.5}),
        (NO_GO, "", {"go": 0.46}),
        (NO_GO.replace("go,0,0", "go,1,0"), "", {"go": 0.46}),
        (GORILLA, "--column Type=condition", {"nonword": 0.7, "word": 0.55}),
        (GORILLA, "--column Type=condition --of correct", {"nonword": 0.5, "word": 1}),
        (GORILLA.replace(" ", ".").replace(",1,", ",1.0,"), "", {"nonword": 0.7, "word": 0.55}),
        (OPENSESAME, "", {"a": 0.5, "b": 0.7}),
        (OPENSESAME, "--without correct", {"a": 0.5, "b": 0.7}),
        (NEWER_GORILLA, "", {"a": 0.6, "b": 0.8}),
        (NEWER_GORILLA, "--of correct", {"a": 1, "b": pytest.approx(2 / 3)}),
        (NEWER_GORILLA.replace("Object Name", "Object"), "--only Object=Scale", {"a": 1.4}),
        (REPEATED, "", {"": 0.6}),
        ("subject_nr,response,rt\n1,z,400\n1,None,2001\n1,None,2003\n", "", {"": 0.4}),
        ("count_logger,response_time_m,xpos_m\n0,400,1\n1,800,2\n2,800,2\n", "", {"": 0.6}),
        ("subj,cond,rt\nS1,a,400\ns1.,\uff41,600\n\uff33\uff11,a.,500\nS2,a,900\n", "", {"a": 0.7}),
        ("subj_idx,condition,rt\n0,a,0.4\n0,a,0.4\n0,a,0.4\n1,a,0.8\n", "", {"a": 0.6}),
        ("subj_idx,rt\n0,-0.4\n0,-0.5\n0,-0.6\n0,0.9\n", "", {"": 0.6}),
        ("subjID\tchoice\toutcome\n1\t1\t1\n1\t2\t-1\n1\t2\t1\n1\t2\t1\n", "", {"": 0.5}),
        ("frameRate,trial,go.keys\n60,1,f\n60,3,f\n60,2,j\n", "--of stay", {"": 0.5}),
        ("subjID\ttrial\tchoice\n1\t1\t1\n1\t3\t1\n1\t2\t2\n", "--of stay", {"": 0}),
        ("participant,cond,rt\nAB,a,500\nSD,a,800\nMax,a,1100\n", "", {"a": 0.8}),
        ("participant,cond,rt\n1,a,500\n2,a,700\nMean,a,600\nSD,a,141\n", "", {"a": 0.6}),
        ("subj,key,corrAns,rt\n1,f,f,500\n1,j,f,900\n", "", {"": 0.5}),
        ("subj,key,corrAns,rt\n1,f,f,500\n1,j,f,900\n", "--value key:f=j --value key:j=f",
         {"": 0.5}),
        ("subj,acc,rt\n1,1,500\n1,2,900\n", "--value acc:2=0", {"": 0.5}),
        ("subj,a,b,rt\n1,x,u,500\n1,x,v,700\n", "--column a=condition --column b=condition",
         {"x u": 0.5, "x v": 0.7}),
    ],
)  # fmt: skip
def test_only_trials_and_real_times_are_averaged(run, text, options, right):
    assert means(run(text, options)) == right


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        (TWO_SCREENS, "", ["Intro.RT", "Probe.RT", "--column HEADING=rt"]),
        (TWO_SCREENS, "--of correct", ["Intro.RT", "Probe.RT"]),
        (TWO_SCREENS.replace("\t0\t2100", "\t1\t2100"), "", ["Intro.RT", "Probe.RT"]),
        (UNSCORED, "", ["response (2 rows)", "pause (2 rows)", "--only task=VALUE"]),
        (
            "Subj,CC,F,rt\n1,c1,HF,500\n1,c1,LF,600\n2,c2,HF,700\n",
            "",
            ["CC (c1, c2)", "F (HF, LF)"],
        ),
        ("subj,acc,rt\n1,1,500\n1,2,900\n", "", ["which of 1, 2 mean right", "--value acc:1="]),
        ("subj_idx,response,rt\n0,1,0.5\n0,0,0.6\n", "--of correct", ["response (1, 0)"]),
        ("subj,rt\n" + "".join(f"1,{min(t, 2000)}\n" for t in range(500, 2500, 99)), "", ["2000"]),
        ("subj,rt\n1,500\n1,600\n2,0.5\n", "", ["different units"]),
        (SURVEYED, "", ["image-button-response (2 rows)", "survey-text (2 rows)"]),
        (REPEATED[: REPEATED.index("1,0,1")], "", ["response_time_hint", "response_time_probe"]),
        ("subject_nr,hint,rt\n" + "1,a,500\n1,b,600\n" * 2, "", ["condition", "hint (a, b)"]),
        ("subj_idx,group,rt\n" + "1,old,0.9\n2,young,0.6\n" * 2, "", ["group (old, young)"]),
        (json.dumps(BROWSER)[:-9], "", ["cut short"]),
    ],
)
def test_what_is_in_doubt_is_asked_with_its_choices(run, text, options, said):
    message = run(text, options, status=1)
    assert [part for part in said if part not in message] == []


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ("subj,cond,key\n1,a,f\n1,,j\n1,a,f\n1,a,j\n", ""),
        ("subj,cond,key\n1,a,f\n1,b,j\n1,a,f\n1,a,j\n", "--only cond=a"),
        ("subj,trial,key\n1,1,f\n1,3,f\n1,4,j\n", ""),
        ("subj,trial,key\n1,1,f\n1,3,f\n1,1,j\n", ""),
        ("frameRate,word,go.keys\n60,a,f\n60,b,\n60,c,f\n60,,\n60,d,j\n", ""),
        (
            "time_elapsed,task,response,rt,correct\n1,x,f,500,1\n2,y,j,500,1\n3,x,f,500,1\n"
            "4,pause,k,900,\n5,x,j,500,1\n",
            "--only task=x",
        ),
        (
            {"a.csv": "subj,key\n1,f\n", "b.csv": "subj,key\n1,f\n1,j\n"},
            "--column subj=participant",
        ),
    ],
)
def test_stay_does_not_reach_across_a_missing_trial(run, files, options):
    found = run(files, f"--of stay {options}")
    assert list(means(found).values()) == [0]
    assert "Trials that follow a gap, and so have no trial before: 1." in found["notes"]


def test_a_folder_feeds_every_measure_and_says_what_it_did(run, tmp_path):
    files = {f"raw/{n}.csv": PSYCHOPY.format(who=n, fast=t) for n, t in ((1, 0.5), (2, 0.6))}
    files |= {"raw/aborted.csv": "", "raw/README.txt": "Collected in May."}
    workbench.save_project(workbench.open_project("lexical-decision"), tmp_path / "p.actrproj")
    found = run(files, "--into p.actrproj")
    assert (found["participants"], found["trials"], found["excluded"]) == (2, 8, 4)
    assert found["reasons"] == {"not trials": 2, "in a block left out": 2}
    assert found["columns"]["rt"] == ["key_resp.rt"]
    assert means(found) == {"nonword": 0.75, "word": 0.55}
    project = workbench.open_project("p.actrproj")
    assert workbench.means_table(project, "Accuracy")["correct"].tolist() == [0.5, 0.5]
    trials = workbench.people_table(project, excluded=True)
    assert trials.iloc[1, :6].tolist() == ["1", 2, "main", "word", "river", "j"]
    assert trials["excluded"].notna().sum() == 2

    line = "table people p.actrproj --set slowest=0.55 --apply"
    assert "5 too slow" in CliRunner().invoke(app, line).stdout
    assert CliRunner().invoke(app, "table export p.actrproj --people -o kept.csv").exit_code == 0
    assert len(workbench.read_table("kept.csv")) == 3
    assert run({"kept.csv": (tmp_path / "kept.csv").read_bytes()})["trials"] == 3


def test_files_are_people_unless_a_column_tells_them_apart(run):
    files = {"a.csv": "condition,key_resp.rt\ngo,0.4\n", "b.csv": "Key_Resp.RT,Condition\n0.8,go\n"}
    found = run(files)
    assert (found["participants"], means(found)) == (2, {"go": 0.6})
    same = {name: f"subject_nr,rt\n0,{rt}\n" for name, rt in (("a.csv", 400), ("b.csv", 800))}
    assert "subject_nr (0); file (a.csv, b.csv)" in run(same, status=1)
    assert "file (a.csv, b.csv, c.csv)" in run(same | {"c.csv": "subject_nr,rt\n2,700\n"}, status=1)
    assert run(same, "--column file=participant")["participants"] == 2
    assert "b.csv:3:2" in run(same | {"b.csv": "subject_nr,rt\n1,5\n1,soon\n"}, status=1)


def test_trials_take_the_place_of_published_means_that_they_can_feed():
    project = workbench.open_project("fan-effect")
    first = project.task.trials[0]
    row = {"subject": 1, "condition": first.condition, **first.slots, "rt": 1234, "acc": 1}
    table = workbench.parse_table("\n".join(",".join(map(str, r)) for r in (row, row.values())))
    done = workbench.import_human_data(project, table)
    assert "Response time: the trials replace its earlier means." in done.notes
    assert workbench.means_table(done.project, "Response time")["rt (s)"].tolist() == [1.234]


def test_repetitions_are_counted_from_one_and_are_never_a_guess():
    def imported(example, text):
        done = workbench.import_human_data(
            workbench.open_project(example), workbench.parse_table(text)
        )
        return workbench.people_table(done.project)

    text = "noun,loop.thisRepN,go.rt\nox,0,0.5\nelk,0,0.6\nox,1,0.7\nelk,1,0.8\n"
    assert imported("paired-associates", text)["repetition"].tolist() == [1, 1, 2, 2]
    with pytest.raises(workbench.WorkbenchError, match="which column has the role repetition"):
        imported("paired-associates", "subj,noun,rt\n1,ox,0.5\n1,elk,0.6\n")


def test_sentences_keep_their_commas_and_a_key_is_found_or_missed_aloud():
    project = workbench.open_project("lexical-decision")

    def imported(text):
        return workbench.import_trials(project, workbench.parse_table(text))

    sentences = ["After lunch, the boy slept", "While she ate, the dog ran", "we won"]
    for lines in sentences, sentences[:2]:
        assert [trial.text for trial in imported("\n".join(lines)).project.task.trials] == lines
    assert imported("word,correctAns\nPLUM,f\n").project.task.trials[0].key == "f"
    assert "no response is scored" in imported("word,press\nPLUM,f\n").notes[-1]


def test_a_workbook_may_call_its_parts_what_it_likes(tmp_path):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in ("condition", "rt"), ("a", 500):
        book.active.append(row)
    book.save(saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(tmp_path / "t.xlsx", "w") as new:
        for name in old.namelist():
            data = old.read(name).replace(b"workbook.xml", b"workbook2.xml")
            new.writestr(name.replace("workbook.xml", "workbook2.xml"), data)
    assert workbench.read_table(tmp_path / "t.xlsx").to_numpy().tolist() == [["a", "500"]]


@pytest.mark.parametrize("cell", ["n/a", "#DIV/0!", "#REF!"])
@pytest.mark.parametrize("names", ["1122", "aabb"])
def test_a_missing_value_is_neither_a_person_nor_a_condition(run, names, cell):
    rows = [f"{name},x,{rt}" for name, rt in zip(names, (500, 520, 600, 620), strict=True)]
    found = run(
        "\n".join(["subject,condition,rt", *rows, f"{cell},x,900", f"{names[0]},{cell},950"])
    )
    assert (found["participants"], found["excluded"], means(found)) == (2, 2, {"x": 0.56})


def test_a_json_file_is_never_read_as_csv(run):
    text = f"// Pilot\n{json.dumps(BROWSER, indent=1)}"
    assert "t.json:1:1: error: This JSON is damaged" in run({"t.json": text}, status=1)
