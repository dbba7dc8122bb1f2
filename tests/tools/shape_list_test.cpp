// The file of `tune --shapes`, as people save it.
#include "tools/cubekit/shape_list.hpp"

#include <gmock/gmock.h>

#include "tests/support/process.hpp"

namespace cubekit::test {
namespace {

/// Each row's name and flags, or the refusal.
std::string ListedIn(const std::string& text) {
    const TemporaryFolder folder;
    folder.Write("s.csv", text);
    try {
        std::string listed;
        for (const tool::ShapeRow& row : tool::ReadShapeList(folder.Path() / "s.csv").rows) {
            listed += row.name;
            for (const auto& [flag, value] : row.flags) {
                listed += value ? ' ' + flag + (value->empty() ? "" : ' ' + *value) : "";
            }
            listed += ';';
        }
        return listed;
    } catch (const tool::InputError& error) {
        return error.what();
    }
}

TEST(ShapeList, EveryWayOfSavingGivesTheSameRows) {
    for (const char* text : {
             "name,M,N,K,dtype,trans_b\nqkv,1,6144,4096,f16,true\nhead,16,151936,896,i8,false\n",
             "\xEF\xBB\xBFLayer;m;n;k;Data Type;Trans "
             "B\r\nqkv;1;6.144;4096,0;FP16;YES\r\n;;;;;\r\nhead;16;151.936;896;int8;no",
             "Shapes of our model\n\n# M, N and K are elements\nK\tN\tM (tokens)\ttransB\tname\tdtype\t\n"
             "4096\t6 144\t1\tT\tqkv\ttorch.float16\t\n896\t151,936\t16\tN\thead\tINT8\t\n",
             "sep=,\n\"name\",\"M\",\"N\",\"K\",\"dtype\",\"trans-b\"\r\"qkv\", 1 ,\"6,144\",4096.0,half,1\r"
             "Output layers\rname,M,N,K,dtype,trans-b\rhead,16,151936,896,i8,\rTotal,17,158080,4992\r",
             "| name | shape | dtype | transpose_b |\n|---|---|---|---|\n| qkv | 1 x 6144 x 4096 | f16 | x |\n"
             "| head | (16, 151936, 896) | i8 | - |\n",
             "  op    M   N       K     dtype  transb\n  qkv   1   6144    4096  f16    y\n  head  16  151936  896   "
             "i8     n\n",
             ",name,M,N,K,dtype,trans_b,batch\n0,qkv,1,6144,4096,f16,True,1\n1,head,16,151936,896,i8,False,NaN\n",
         }) {
        EXPECT_EQ(ListedIn(text),
                  "qkv --dtype f16 --shape 1x6144x4096 --trans-b;head --dtype i8 --shape 16x151936x896;")
            << text;
    }
    EXPECT_EQ(ListedIn("1E+00,2,3\n4,5.00e0,6"), " --shape 1x2x3; --shape 4x5x6;");
    EXPECT_EQ(ListedIn("1x2x3\n4X5X6\n"), " --shape 1x2x3; --shape 4x5x6;");
}

TEST(ShapeList, WhatIsWrongOrAmbiguousIsNamed) {
    for (const auto& [text, cause] : std::vector<std::pair<std::string, const char*>>{
             {"", "no row names the columns"},
             {"M,N\n1,2", "no row names the columns"},
             {"M,N,K\n\n", "no row under its header"},
             {"M,N,K\n1,2", "line 2: K is empty"},
             {"M,N,K\n\n1,2,3\n1,2.5,3", "line 4: N is '2.5'"},
             {"M,N,K\n1,-2,3", "N is '-2'"},
             {"M,N,K\n1,1.28E+05,3", "N is '1.28E+05'"},
             {"M,N,K\n1,4.096,3", "may have decimals or mean 4096"},
             {"M;N;K\n1;32.000;3", "may have decimals or mean 32000"},
             {"M,N,K\n1,4,096,3", "line 2: it has 4 cells"},
             {"M,N,K,m\n1,2,3,4", "'M' and 'm' both give M"},
             {"M,N,K,shape\n1,2,3,1x2x3", "keep one or the other"},
             {"M,N,K,bias\n1,2,3,maybe", "is 'maybe'"},
             {"M,N,K,name\n1,2,3,\"a\n4,5,6,b", "line 2: a quote is never closed"},
             {std::string("\xFF\xFEM\0,\0", 6), "save it as CSV UTF-8"},
         }) {
        EXPECT_THAT(ListedIn(text), ::testing::HasSubstr(cause));
    }
}

}  // namespace
}  // namespace cubekit::test
