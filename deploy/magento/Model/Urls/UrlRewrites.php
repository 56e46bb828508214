<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Urls;

use Magento\Framework\Api\SearchCriteriaInterface;
use Storehand\Companion\Api\Data\Urls\Rewrite;
use Storehand\Companion\Api\Data\Urls\RewriteList;
use Storehand\Companion\Api\Data\Urls\Trace;
use Storehand\Companion\Api\UrlRewritesInterface;
use Storehand\Companion\Model\Content\Tables;

class UrlRewrites implements UrlRewritesInterface
{
    private const FIELDS = [
        'id' => 'u.url_rewrite_id',
        'store_id' => 'u.store_id',
        'request_path' => 'u.request_path',
        'target_path' => 'u.target_path',
        'redirect_type' => 'u.redirect_type',
        'entity_type' => 'u.entity_type',
        'entity_id' => 'u.entity_id',
        'sku' => 'p.sku',
    ];

    public function __construct(private readonly Tables $tables, private readonly Tracer $tracer)
    {
    }

    /**
     * @param array<string, mixed> $row
     */
    public static function fromRow(array $row): Rewrite
    {
        return new Rewrite(
            (int) ($row['url_rewrite_id'] ?? 0),
            (int) $row['store_id'],
            (string) $row['request_path'],
            (string) $row['target_path'],
            (int) ($row['redirect_type'] ?? 0),
            (string) $row['entity_type'],
            (int) $row['entity_id'],
            $row['sku'] ?? null,
            $row['description'] ?? null,
        );
    }

    public function getList(SearchCriteriaInterface $searchCriteria): RewriteList
    {
        $select = $this->tables->select('url_rewrite', 'u')->joinLeft(
            ['p' => $this->tables->name('catalog_product_entity')],
            "u.entity_type = 'product' AND p.entity_id = u.entity_id",
            ['sku'],
        );
        [$rows, $total] = $this->tables->search($select, $searchCriteria, self::FIELDS);
        return new RewriteList(array_map(self::fromRow(...), $rows), $total);
    }

    public function trace(int $storeId, string $path): Trace
    {
        return $this->tracer->trace($storeId, $path);
    }
}
