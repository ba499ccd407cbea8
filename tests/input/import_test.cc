// CSV files as people save them.
#include "client/import/import.h"

#include <csignal>
#include <random>

#include "client/import/numbers.h"
#include "tests/support/workbench.h"

namespace covey {
namespace {

class Importing : public WorkbenchTest {
 protected:
  // The table as SQL literals, under its header.
  std::string Table(std::string_view content, ImportOptions options = {}) const {
    options.table = "t";
    options.replace = !options.append;
    Import(Write("file.csv", content), At("data.db"), options);
    return Dump();
  }
  std::string Dump() const { return Ok("sqlite3 -header -quote data.db 'SELECT * FROM t'"); }
  std::string Problem(std::string_view content, const ImportOptions& options = {}) const {
    return ErrorOf([&] { Table(content, options); });
  }
};

TEST_F(Importing, EveryWayOfSavingGivesTheSameTable) {
  const std::string clean = Table("shop,day,price\nKöln,2025-04-13,1.5\nLyon,2025-11-03,-1234.5\nOslo,,\n");
  EXPECT_EQ(clean, "'shop','day','price'\n'Köln','2025-04-13',1.5\n'Lyon','2025-11-03',-1234.5\n'Oslo',NULL,NULL\n");
  for (const char* saved : {
           "\xEF\xBB\xBF\"shop\";day;price\r\nKöln;13.04.2025;1,5\r\nLyon;03.11.2025;-1.234,5\r\nOslo;;\r\n;;\r\n",
           "Prices in week 12\n\nshop,day,price\nKöln,4/13/25,1.5\n\nLyon,11/3/25,\"-1,234.5\"\nOslo,NA,N/A",
           "Prices,,\nBy:,me,\n,,\nshop,day,price,\nKöln,2025-04-13,1.5,\nLyon,2025-11-03,-1234.5,\nOslo,,?,\n",
           "shop,day,price\nKöln,13 Apr 2025,$1.50\nLyon,\"November 3, 2025\",\"($1,234.5)\"\nOslo,,\n",
           " shop \tday\t price\rKöln \t13/04/2025\t 15e-1\rLyon\t03/11/2025\t\u22121 234.5\rOslo\t\t.\r",
           "shop,day,price\n,,EUR\nKöln,2025-04-13,1.5\nLyon,2025-11-03,1234.5-\nOslo,,#DIV/0!\nTotal,,-1233\n",
           "Export,,\nDate:,2025-01-01,\nshop,day,price\nKöln,2025-04-13,1.5\nLyon,2025-11-03,-1234.5\nOslo,,\n",
           "sep=|\nshop|day|price\nKöln|2025/4/13|1.5\nshop|day|price\nLyon|03-Nov-25|-1234.5\nOslo||NULL\n",
       }) {
    EXPECT_EQ(Table(saved), clean) << saved;
  }
}

TEST(Numbers, ShortOnesAreReadAsLongOnesAre) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 20'000; ++trial) {
    std::string cell = std::to_string(random() >> random() % 64);
    cell.insert(1 + random() % cell.size(), ".");
    if (trial % 2 == 0) cell.insert(0, "-");
    EXPECT_EQ(ParseNumber(cell, '.').value().real, std::strtod(cell.c_str(), nullptr)) << cell;
  }
}

TEST_F(Importing, RowsAndLinesSurviveTheEndsOfChunks) {
  std::string csv = "n,text\r\n";
  for (int row = 1; row <= 3000; ++row)
    csv += fmt::format("{},\"{}\nx\"\r\n", row, std::string(row % 500 == 0 ? 300'000 : row % 90 + 1, 'x'));
  Import(Write("file.csv", csv), At("data.db"), {});
  EXPECT_EQ(Ok("sqlite3 data.db 'SELECT count(*) FROM file WHERE n = rowid AND length(text) = 2 + iif(n % 500, n % 90 "
               "+ 1, 300000)'"),
            "3000\n");
  EXPECT_THAT(Problem(csv + "1,2,3\r\n"), HasSubstr("line 6002"));
}

TEST_F(Importing, TextAndDigitsAreKept) {
  EXPECT_THAT(Table("brand,price\nA,unknown\nB,1\nC,2\nTotal,2\n"), AllOf(HasSubstr("unknown"), HasSubstr("Total")));
  EXPECT_THAT(Table("season,id\nWinter,1\nSpring,2\nSummer,3\n"), HasSubstr("Summer"));
  EXPECT_EQ(Table("shop,n\nA,4\nB,5\nGesamtergebnis,9\n"), Table("shop,n\nA,4\nB,5\n"));
  EXPECT_EQ(Table("zip,,big,note,note\n02134,a,9007199254740993,NA,\"two\r\nlines\"\n10001,b,123456789012345678901,x,"
                  "\"say \"\"hi\"\"\"\n"),
            "'zip','column_2','big','note','note_2'\n'02134','a','9007199254740993','NA','two\r\nlines'\n'10001','b','"
            "123456789012345678901','x','say \"hi\"'\n");
  EXPECT_EQ(Table("item\tsize\ndisk\t5\" wide\n"), "'item','size'\n'disk','5\" wide'\n");
  EXPECT_EQ(Table("price\n1,5\n2,25\n"), "'price'\n1.5\n2.25\n");
  EXPECT_EQ(Table("at,share\n4/13/2025 2:05 PM,12.5%\n"), "'at','share'\n'2025-04-13 14:05:00',0.125\n");
}

TEST_F(Importing, UnusualHeadersAreFound) {
  EXPECT_EQ(Table("Sales report\ncountry,2023,2024\nNO,1,2\nSE,3,4\n"),
            "'country','2023','2024'\n'NO',1,2\n'SE',3,4\n");
  EXPECT_EQ(Table(",,score\nann,red,1\n"), "'column_1','column_2','score'\n'ann','red',1\n");
  EXPECT_EQ(Table("Site,Leeds\n\nid,age\n1,30\n"), "'id','age'\n1,30\n");
}

TEST_F(Importing, NothingIsGuessedAgainstTheFileOrAnOption) {
  EXPECT_EQ(Table("day\n03.04.2025\n"), "'day'\n'2025-04-03'\n");
  EXPECT_EQ(Table("day\n03.04.2025\n", {.dates = "mdy"}), "'day'\n'2025-03-04'\n");
  EXPECT_EQ(Table("day,share\n25-03-14,5%\n24-12-28,7\n"), "'day','share'\n'25-03-14','5%'\n'24-12-28','7'\n");
  EXPECT_EQ(Table("a,b\n1.125,\"1,5\"\n"), "'a','b'\n1.125,1.5\n");
}

TEST_F(Importing, TypesComeFromTheWholeFile) {
  std::string file = "a,b\n";
  for (int row = 0; row < 5000; ++row) file += "1,2\n";
  EXPECT_THAT(Table(file + "0.5,x\n"), AllOf(HasSubstr("\n1.0,'2'\n"), testing::EndsWith("\n0.5,'x'\n")));
}

TEST_F(Importing, WhatIsAmbiguousIsRefusedWithTheOptionThatSettlesIt) {
  EXPECT_THAT(Problem("k;v\n1;1,234\n2;5,678\n"), AllOf(HasSubstr("line 2, column v"), HasSubstr("--decimal")));
  EXPECT_EQ(Table("k;v\n1;1,234\n", {.decimal = "point"}), "'k','v'\n1,1234\n");
  EXPECT_EQ(Table("k;v\n0,5;2,500\n"), "'k','v'\n0.5,2.5\n");
  EXPECT_THAT(Problem("k,day\n1,03/04/2025\n"), HasSubstr("--dates"));
  EXPECT_EQ(Table("k,day\n1,03/04/2025\n", {.dates = "mdy"}), "'k','day'\n1,'2025-03-04'\n");
  EXPECT_THAT(Problem("k;v\n1;1,5\n2;2.5\n"), HasSubstr("another way than 1,5 in line 2"));
  EXPECT_THAT(Problem("1,2\n3,4\n"), HasSubstr("--columns"));
  EXPECT_EQ(Table("1,-999.0\n", {.columns = {"a", "b"}, .missing = {"b=-999"}}), "'a','b'\n1,NULL\n");
  EXPECT_THAT(Problem("shop\nK\xF6ln\n"), AllOf(HasSubstr("line 2"), HasSubstr("--encoding")));
  EXPECT_EQ(Table("shop\nK\xF6ln\n", {.encoding = "windows-1252"}), "'shop'\n'Köln'\n");
}

TEST_F(Importing, TotalsAboveOtherRowsAreNotGuessed) {
  const std::string brands = "brand,id\nAral,1\nEsso,2\nTotalEnergies,3\nShell,4\n";
  EXPECT_THAT(Problem(brands), AllOf(HasSubstr("line 4"), HasSubstr("--totals keep")));
  EXPECT_THAT(Table(brands, {.totals = "keep"}), HasSubstr("'TotalEnergies',3\n"));

  const std::string regions = "shop,n\nA,4\nB,5\nTotal north,9\nC,1\nD,2\nTotal south,3\nGrand total,12\n";
  EXPECT_THAT(Problem(regions), HasSubstr("--totals drop"));
  Write("regions.csv", regions);
  Ok("covey-client import regions.csv --table t --replace --totals drop --db data.db");
  EXPECT_EQ(Dump(), "'shop','n'\n'A',4\n'B',5\n'C',1\n'D',2\n");
  EXPECT_EQ(Table("shop,n\nA,4\nB,5\nTotal,9\nGrand total,9\n"), "'shop','n'\n'A',4\n'B',5\n");
}

TEST_F(Importing, ALastRowThatCouldBeDataIsNotTakenForTotals) {
  const std::string brands = "brand,id\nAral,1\nEsso,2\nTotalEnergies,3\n";
  EXPECT_THAT(Problem(brands), AllOf(HasSubstr("line 4"), HasSubstr("--totals keep")));
  EXPECT_THAT(Table(brands, {.totals = "keep"}), HasSubstr("'TotalEnergies',3\n"));
  Write("brands.csv", "brand,n\nAral,4\nTotalEnergies,7\nTotal 2025,11\n");
  Ok("covey-client import brands.csv --table t --replace --totals sums --db data.db");
  EXPECT_EQ(Dump(), "'brand','n'\n'Aral',4\n'TotalEnergies',7\n");
  EXPECT_EQ(Table("shop,n\nA,4\nB,5\nTOTAL:,9\n"), "'shop','n'\n'A',4\n'B',5\n");
  EXPECT_EQ(Table("shop,n,m\nA,4,1\nB,5,7\nTotal for 2025,9,8\n"), "'shop','n','m'\n'A',4,1\n'B',5,7\n");
}

TEST_F(Importing, AppendMatchesColumnsByNameAndAFailureKeepsNothing) {
  Table("zip,price\n02134,1\n");
  const std::string both = Table("Price,zip\n2.5,10001\n", {.append = true});
  EXPECT_EQ(both, "'zip','price'\n'02134',1\n'10001',2.5\n");
  EXPECT_THAT(Problem("zip,price\n1,2\n\"a\nb\",3\n1,12kg\n", {.append = true}), HasSubstr("line 5, column price"));
  EXPECT_THAT(Problem("zip,prise\n1,2\n", {.append = true}), HasSubstr("did you mean price?"));
  EXPECT_THAT(Problem("a,b\n1,2\n3\n4,5\n"), HasSubstr("line 3"));
  EXPECT_THAT(Problem("a,b\n1,2\n\"3,4\n5,6\n"), HasSubstr("line 3: a quote"));
  EXPECT_THAT(Refusal("covey-client import - --table t --db data.db < <(printf 'a\\n1\\n')"),
              HasSubstr("--append or --replace"));
  EXPECT_EQ(Dump(), both);
}

TEST_F(Importing, AKilledImportLeavesTheOldTableOrTheNew) {
  Table("a\n1\n");
  Ok("(echo a; seq 3000000) > big.csv");
  const auto import = Start("import", "covey-client import big.csv --db data.db --table t --replace");
  ASSERT_TRUE(Eventually([&] { return std::filesystem::file_size(At("data.db")) > 1 << 20; }));
  import->Signal(SIGKILL);
  import->Wait();
  // Covey's own read comes first, since the shell would repair the file.
  const Json count = OkJson("covey summary a --from t --db data.db")["columns"][0]["count"];
  EXPECT_TRUE(count == 1 || count == 3000000) << count;
}

}  // namespace
}  // namespace covey
