"""Biodiversity checklists."""

import pytest

from sia_annotator.vocabulary.scientific import canonical
from sia_shared.errors import BadInput
from tests.annotator.samples import built, named, notes, of_folder, paths
from tests.workbooks import xlsx, zipped

TREE = ["Asteraceae", "Asteraceae/Bellis", "Asteraceae/Bellis/Bellis perennis"]
CORE = """\
taxonID,parentNameUsageID,acceptedNameUsageID,scientificName,taxonRank,taxonomicStatus,vernacularName
1,,,Asteraceae,family,accepted,
2,1,2,Bellis L.,genus,accepted,
3,2,,Bellis perennis L.,species,accepted,daisy
4,,3,Bellis hortensis Mill.,species,synonym,
"""
RANKS = """\
file,kingdom,class,family,genus,species,common name
1.jpg,Plantae,Magnoliopsida,Moraceae,Morus,Morus alba,mulberry
2.jpg,Animalia,Aves,Sulidae,Morus,bassanus,gannet
"""
DWC = "http://rs.tdwg.org/dwc/terms/"
META = f"""<archive xmlns="http://rs.tdwg.org/dwc/text/">
<core rowType="{DWC}Taxon" fieldsTerminatedBy="\\t" fieldsEnclosedBy="">
  <files><location>taxon.txt</location></files><id index="0"/>
  <field index="1" term="{DWC}parentNameUsageID"/><field index="2" term="{DWC}scientificName"/>
</core>
<extension rowType="http://rs.gbif.org/terms/1.0/VernacularName" ignoreHeaderLines="1">
  <files><location>names.txt</location></files><coreid index="0"/>
  <field index="1" term="{DWC}vernacularName"/>
  <field index="2" term="http://purl.org/dc/terms/language"/>
</extension></archive>"""
ARCHIVE = {
    "meta.xml": META,
    "taxon.txt": "1\t\tAsteraceae\n2\t1\tBellis L.\n3\t2\tBellis perennis L.\n",
    "names.txt": "a,b,c\n3,pâquerette,fra\n3,daisy,eng\n",
}


@pytest.mark.parametrize(
    "checklist",
    [
        CORE,
        "dwc:" + CORE.replace(",", "\t"),
        "scientificName,family,genus,vernacularName\nBellis perennis L.,Asteraceae,Bellis,daisy",
        "scientificName,parentNameUsage,vernacularName\nAsteraceae,,\nBellis,Asteraceae,\n"
        "Bellis perennis,Bellis L.,daisy",
        "scientificName,higherClassification,vernacularName\n"
        "Bellis perennis,Asteraceae | Bellis,daisy",
        "Family;Genus;Species;Common name\nAsteraceae;Bellis;perennis;daisy",
        "family,genus,species,common name\nAsteraceae,Bellis,,\nAsteraceae.,Bellis,perennis,daisy",
        pytest.param(xlsx(*(line.split(",") for line in CORE.splitlines())), id="xlsx"),
        pytest.param(zipped(ARCHIVE), id="archive"),
    ],
)
def test_a_checklist_gives_its_taxa_and_folders_find_them_by_any_name(checklist):
    assert paths(checklist) == TREE
    taxonomy, _ = built("daisy", "bellis_perennis", vocabulary=checklist)
    assert of_folder(taxonomy, "daisy").label == "Bellis perennis"
    assert of_folder(taxonomy, "daisy").iri == of_folder(taxonomy, "bellis_perennis").iri


def test_a_synonym_names_its_accepted_taxon():
    daisy = named(built(vocabulary=CORE)[0], "Bellis hortensis")
    assert daisy.label == "Bellis perennis"
    assert daisy.properties == {"id": ("3",), "rank": ("species",)}


def test_namesakes_in_two_kingdoms_stay_apart():
    assert [path for path in paths(RANKS) if path.count("/") == 4] == [
        "Animalia/Aves/Sulidae/Morus/Morus bassanus",
        "Plantae/Magnoliopsida/Moraceae/Morus/Morus alba",
    ]


def test_a_name_may_stand_at_two_ranks():
    checklist = "order,family,genus,species\nAgaricales,Incertae,Incertae,Mycena pura\n"
    assert paths(checklist)[-1] == "Agaricales/Incertae/Incertae/Mycena pura"


def test_a_checklist_can_end_at_a_rank_or_be_labelled_in_the_vernacular():
    assert paths(RANKS, concept="class")[:2] == ["Animalia", "Animalia/Aves"]
    assert len(paths(RANKS, concept="class")) == 4
    assert paths(zipped(ARCHIVE), label="vernacularName")[-1] == "Asteraceae/Bellis/daisy"


def test_a_lost_parent_or_accepted_name_is_reported():
    said = notes(CORE.replace("3,2,,", "3,8,,").replace("4,,3,", "4,,9,"))
    assert "No row has the id '8'" in said
    assert "synonyms whose accepted name has no row: line 5" in said


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"meta.xml": META.replace("taxon.txt", "gone.txt")}, "'gone.txt', which is not in"),
        ({"meta.xml": META.replace("terms/Taxon", "terms/Occurrence")}, "not a checklist"),
        ({"meta.xml": META[:-5]}, r"does not agree with its meta\.xml"),
    ],
)
def test_a_bad_archive_is_refused(changes, cause):
    with pytest.raises(BadInput, match=cause):
        built(vocabulary=zipped(ARCHIVE | changes))


@pytest.mark.parametrize(
    ("name", "plain"),
    [
        ("Panthera leo (Linnaeus, 1758)", "Panthera leo"),
        ("Poa annua L. subsp. exilis (Tomm.) Murb.", "Poa annua subsp. exilis"),
        ("Bombus (Psithyrus) vestalis de Geer", "Bombus vestalis"),
        ("Mentha \xd7 piperita L.", "Mentha \xd7 piperita"),
        ("Tiger Lily", "Tiger Lily"),
        ("Tobacco mosaic virus", "Tobacco mosaic virus"),
    ],
)
def test_a_scientific_name_loses_only_its_authors(name, plain):
    assert canonical(name) == plain
