<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Reviews;

use Magento\Framework\Api\SearchCriteriaInterface;
use Storehand\Companion\Api\Data\Reviews\SearchTerm;
use Storehand\Companion\Api\Data\Reviews\SearchTermList;
use Storehand\Companion\Api\SearchTermsInterface;
use Storehand\Companion\Model\Content\Tables;

class SearchTerms implements SearchTermsInterface
{
    private const FIELDS = [
        'id' => 'q.query_id',
        'text' => 'q.query_text',
        'store_id' => 'q.store_id',
        'popularity' => 'q.popularity',
        'result_count' => 'q.num_results',
        'updated_at' => 'q.updated_at',
    ];

    public function __construct(private readonly Tables $tables)
    {
    }

    public function getList(SearchCriteriaInterface $searchCriteria): SearchTermList
    {
        $select = $this->tables->select('search_query', 'q');
        [$rows, $total] = $this->tables->search($select, $searchCriteria, self::FIELDS);
        $terms = array_map(
            fn (array $row) => new SearchTerm(
                (string) $row['query_text'],
                (int) $row['store_id'],
                (int) $row['popularity'],
                (int) $row['num_results'],
                $row['redirect'] ?: null,
                $row['updated_at'],
            ),
            $rows,
        );
        return new SearchTermList($terms, $total);
    }
}
