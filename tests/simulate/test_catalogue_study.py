import pytest

import kinelex as kx
from kinelex.analysis.paper_study import run_paper_study


def test_paper_study_accuracy_rises_with_fewer_shapes_and_less_rotation():
    study = run_paper_study(picture_count=820, subject_count=2)
    assert study["shapes"].tolist() == [41, 20, 20]
    assert study["pictures"].tolist() == [820, 400, 400]
    assert len(set(study.attrs["chosen"])) == 20
    accuracy = study["simulated_accuracy"]
    class_score = study["simulated_class_score"]
    assert accuracy[1] < accuracy[2] < accuracy[3]
    assert class_score[3] < min(class_score[1], class_score[2])


def test_paper_study_rejects_too_few_pictures():
    with pytest.raises(kx.KinelexError, match="82 pictures"):
        run_paper_study(picture_count=100)
