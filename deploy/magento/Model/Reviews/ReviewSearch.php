<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Reviews;

use Magento\Catalog\Model\ResourceModel\Product\CollectionFactory;
use Magento\Framework\Api\SearchCriteriaInterface;
use Magento\Framework\DB\Select;
use Magento\Review\Model\ResourceModel\Review as ReviewResource;
use Magento\Store\Model\Store;
use PDO;
use Storehand\Companion\Api\Data\Reviews\Review;
use Storehand\Companion\Api\Data\Reviews\ReviewList;
use Storehand\Companion\Api\Data\Reviews\Vote;
use Storehand\Companion\Model\Content\Tables;
use Storehand\Companion\Model\OptionalModules;
use Zend_Db_Expr;

/**
 * Reads a page of reviews in a fixed number of queries. A vote's IP address is never read.
 */
class ReviewSearch
{
    public function __construct(
        private readonly Tables $tables,
        private readonly OptionalModules $modules,
        private readonly CollectionFactory $products,
    ) {
    }

    public function find(SearchCriteriaInterface $criteria): ReviewList
    {
        $ofProducts = (int) $this->modules->get(ReviewResource::class)->getEntityIdByCode('product');
        $select = $this->tables->select('review', 'r')
            ->join(
                ['d' => $this->tables->name('review_detail')],
                'd.review_id = r.review_id',
                ['nickname', 'customer_id', 'title', 'detail'],
            )
            ->joinLeft(['p' => $this->tables->name('catalog_product_entity')], 'p.entity_id = r.entity_pk_value', 'sku')
            ->where('r.entity_id = ?', $ofProducts);
        [$rows, $total] = $this->tables->search($select, $criteria, $this->fields());
        return new ReviewList($rows ? $this->reviewsFrom($rows, $ofProducts) : [], $total);
    }

    /**
     * @return array<string, string|Select>
     */
    private function fields(): array
    {
        $stars = $this->tables->select('rating_option_vote', 'v', [new Zend_Db_Expr('AVG(v.value)')]);
        return [
            'id' => 'r.review_id',
            'status_id' => 'r.status_id',
            'created_at' => 'r.created_at',
            'sku' => 'p.sku',
            'customer_id' => 'd.customer_id',
            'title' => 'd.title',
            'detail' => 'd.detail',
            'stars' => "({$stars->where('v.review_id = r.review_id')})",
            'store_id' => $this->tables->select('review_store', 's', ['store_id'])->where('s.review_id = r.review_id'),
        ];
    }

    /**
     * @param list<array<string, ?string>> $rows
     * @return Review[]
     */
    private function reviewsFrom(array $rows, int $ofProducts): array
    {
        [$ids, $productIds] = [array_column($rows, 'review_id'), array_column($rows, 'entity_pk_value')];
        $views = $this->tables->select('review_store', 's', ['review_id', 'store_id'])
            ->where('s.review_id IN (?)', $ids)
            ->where('s.store_id > 0')
            ->order('s.store_id')
            ->query()->fetchAll(PDO::FETCH_GROUP | PDO::FETCH_COLUMN);
        $votes = $this->tables->select('rating_option_vote', 'v', ['review_id', 'value'])
            ->join(['g' => $this->tables->name('rating')], 'g.rating_id = v.rating_id', 'rating_code')
            ->where('v.review_id IN (?)', $ids)
            ->order(['g.position', 'g.rating_id'])
            ->query()->fetchAll(PDO::FETCH_GROUP | PDO::FETCH_ASSOC);
        $summaries = $this->tables
            ->select('review_entity_summary', 'm', ['entity_pk_value', 'store_id', 'reviews_count', 'rating_summary'])
            ->where('m.entity_pk_value IN (?)', $productIds)
            ->where('m.entity_type = ?', $ofProducts)
            ->query()->fetchAll(PDO::FETCH_GROUP | PDO::FETCH_ASSOC);
        $products = $this->products->create()
            ->setStoreId(Store::DEFAULT_STORE_ID)
            ->addAttributeToSelect('name')
            ->addIdFilter($productIds);

        return array_map(function (array $row) use ($views, $votes, $summaries, $products): Review {
            [$id, $productId] = [(int) $row['review_id'], (int) $row['entity_pk_value']];
            $storeIds = array_map('intval', $views[$id] ?? []);
            $summary = array_column($summaries[$productId] ?? [], null, 'store_id')[$storeIds[0] ?? -1] ?? null;
            return new Review(
                $id,
                (int) $row['status_id'],
                $row['created_at'],
                $row['sku'],
                $products->getItemById($productId)?->getName(),
                $storeIds,
                $row['nickname'],
                $row['customer_id'] ? (int) $row['customer_id'] : null,
                $row['title'],
                $row['detail'],
                array_map(fn (array $vote) => new Vote($vote['rating_code'], (int) $vote['value']), $votes[$id] ?? []),
                $summary ? (int) $summary['reviews_count'] : null,
                $summary ? (int) $summary['rating_summary'] : null,
            );
        }, $rows);
    }
}
