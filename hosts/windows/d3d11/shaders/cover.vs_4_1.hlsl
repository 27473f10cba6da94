// One triangle over the whole target.
float4 main(uint corner : SV_VertexID) : SV_Position { return float4(corner == 1 ? 3 : -1, corner == 2 ? -3 : 1, 0, 1); }
