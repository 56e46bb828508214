<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Products;

use Magento\Catalog\Api\CategoryRepositoryInterface;
use Magento\Catalog\Model\ResourceModel\Category as CategoryResource;
use Magento\Catalog\Model\ResourceModel\Product as ProductResource;
use Magento\Framework\Event\ManagerInterface;
use Magento\Framework\Exception\LocalizedException;
use Magento\Quote\Model\ResourceModel\Quote;
use Magento\Store\Model\Store;
use Magento\Store\Model\StoreManagerInterface;
use Storehand\Companion\Api\Data\Products\Refusal;
use Storehand\Companion\Api\ProductMassUpdateInterface;

class MassUpdate implements ProductMassUpdateInterface
{
    private const MOST_ENTRIES = 1000;
    private const PERIODS = ['news_from_date' => 'news_to_date', 'special_from_date' => 'special_to_date'];

    public function __construct(
        private readonly ProductTable $table,
        private readonly ValueRules $rules,
        private readonly StoredValues $stored,
        private readonly ProductResource $products,
        private readonly CategoryRepositoryInterface $categoryRepository,
        private readonly CategoryResource $categories,
        private readonly Quote $carts,
        private readonly StoreManagerInterface $stores,
        private readonly ManagerInterface $events,
    ) {
    }

    public function getAttributeCodes(): array
    {
        return array_keys($this->rules->attributes());
    }

    public function setValues(array $values): array
    {
        ProductTable::insistOnAtMost(self::MOST_ENTRIES, $values);
        $storeId = (int) $this->stores->getStore()->getId();
        $products = $this->table->find(array_map(fn ($each) => $each->getSku(), $values));
        $bySku = $byCode = $refusals = [];
        foreach ($values as $each) {
            $bySku[$each->getSku()][$each->getCode()] = $each->getValue();
        }
        foreach ($bySku as $sku => $wanted) {
            try {
                $product = $products[ProductTable::key((string) $sku)]
                    ?? throw new LocalizedException(__('No product has this SKU.'));
                foreach ($wanted as $code => $value) {
                    $this->rules->check($product, (string) $code, $value, (bool) $storeId);
                }
                $this->checkPeriods((int) $product['link'], $wanted, $storeId);
            } catch (LocalizedException $refusal) {
                $refusals[] = new Refusal((string) $sku, $refusal->getMessage());
                continue;
            }
            foreach ($wanted as $code => $value) {
                $byCode[$code][$product['link']] = $value;
            }
        }
        $this->write($byCode, array_column($products, 'entity_id', 'link'), $storeId);
        return $refusals;
    }

    public function setMembers(int $categoryId, array $members): array
    {
        ProductTable::insistOnAtMost(self::MOST_ENTRIES, $members);
        $products = $this->table->find(array_map(fn ($each) => $each->getSku(), $members));
        $category = $this->categoryRepository->get($categoryId, Store::DEFAULT_STORE_ID);
        $positions = $category->getProductsPosition();
        $refusals = [];
        foreach ($members as $member) {
            if ($product = $products[ProductTable::key($member->getSku())] ?? null) {
                $positions[$product['entity_id']] = $member->getPosition();
            } else {
                $refusals[] = new Refusal($member->getSku(), (string) __('No product has this SKU.'));
            }
        }
        // The save renews the URL rewrites of the products that come and go.
        $this->categories->save($category->setPostedProducts(array_filter($positions, fn ($each) => $each !== null)));
        return $refusals;
    }

    /**
     * @param array<string, string|null> $wanted
     */
    private function checkPeriods(int $link, array $wanted, int $storeId): void
    {
        foreach (self::PERIODS as $from => $to) {
            $ends = [$from => null, $to => null];
            if (!array_intersect_key($wanted, $ends)) {
                continue;
            }
            $attributes = array_intersect_key($this->rules->attributes(), $ends);
            $held = $this->stored->read($attributes, [$link], [Store::DEFAULT_STORE_ID, $storeId])[$link] ?? [];
            $held[$storeId] = array_filter($wanted + ($held[$storeId] ?? []));
            $days = $held[$storeId] + ($held[Store::DEFAULT_STORE_ID] ?? []);
            if (isset($days[$from], $days[$to]) && strtotime($days[$from]) > strtotime($days[$to])) {
                throw new LocalizedException(__('%1 would be later than %2.', $from, $to));
            }
        }
    }

    /**
     * @param array<string, array<int, string|null>> $byCode Values by link.
     * @param array<int, string> $ids By link.
     */
    private function write(array $byCode, array $ids, int $storeId): void
    {
        if (!$byCode) {
            return;
        }
        $ofWebsite = $storeId ? $this->stores->getStore()->getWebsite()->getStoreIds() : [$storeId];
        $connection = $this->products->getConnection();
        $connection->beginTransaction();
        try {
            foreach ($byCode as $code => $values) {
                $attribute = $this->rules->attributes()[$code];
                $this->announce($code, $values, $ids, $storeId);
                $this->stored->write($attribute, $values, $attribute->isScopeWebsite() ? $ofWebsite : [$storeId]);
            }
            $connection->update(
                $this->products->getEntityTable(),
                ['updated_at' => gmdate('Y-m-d H:i:s')],
                ["{$this->products->getLinkField()} IN (?)" => array_keys(array_replace(...array_values($byCode)))]
            );
            if ($inCarts = array_intersect_key($ids, ($byCode['status'] ?? []) + ($byCode['price'] ?? []))) {
                $this->carts->markQuotesRecollect(array_values($inCarts));
            }
            $connection->commit();
        } catch (\Throwable $failure) {
            $connection->rollBack();
            throw $failure;
        }
    }

    /**
     * Tells extensions what the admin panel's mass action would: once for all the products that get one value.
     *
     * @param array<int, string|null> $values By link.
     * @param array<int, string> $ids By link.
     */
    private function announce(string $code, array $values, array $ids, int $storeId): void
    {
        foreach (array_unique($values) as $value) {
            $this->events->dispatch('catalog_product_attribute_update_before', [
                'attributes_data' => [$code => $value],
                'product_ids' => array_map(fn (int $link) => $ids[$link], array_keys($values, $value, true)),
                'store_id' => $storeId,
            ]);
        }
    }
}
